package main

import "github.com/urfave/cli/v3"

func webPushCommand() *cli.Command { return &cli.Command{Name: "webpush", Hidden: true} }
