package main

import (
	"encoding/json"

	"github.com/urfave/cli/v3"
)

// jsonFlag is for the commands that list something.
func jsonFlag() []cli.Flag {
	return []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "Print JSON", Local: true}}
}

func printJSON(cmd *cli.Command, value any) error {
	encoder := json.NewEncoder(cmd.Root().Writer)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printJSONList prints an empty list as one, and not as null.
func printJSONList[T any](cmd *cli.Command, list []T) error {
	return printJSON(cmd, append([]T{}, list...))
}
