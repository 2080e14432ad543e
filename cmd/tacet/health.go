package main

import "github.com/urfave/cli/v3"

func healthCommand() *cli.Command { return &cli.Command{Name: "health", Hidden: true} }
