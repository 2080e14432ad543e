package main

import "github.com/urfave/cli/v3"

func publishCommand() *cli.Command { return &cli.Command{Name: "publish", Hidden: true} }
