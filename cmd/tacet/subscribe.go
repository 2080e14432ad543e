package main

import "github.com/urfave/cli/v3"

func subscribeCommand() *cli.Command { return &cli.Command{Name: "subscribe", Hidden: true} }
