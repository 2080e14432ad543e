package main

import "github.com/urfave/cli/v3"

func tierCommand() *cli.Command { return &cli.Command{Name: "tier", Hidden: true} }
