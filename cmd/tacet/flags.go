package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/upstream"
)

// textFlag returns a flag that is also a variable, and is also spelt with underscores.
func textFlag(name, usage string, aliases ...string) *cli.StringFlag {
	return &cli.StringFlag{Name: name, Aliases: config.Aliases(name, aliases...), Usage: usage, Sources: variables(name)}
}

// toggleFlag is textFlag for a flag with no value.
func toggleFlag(name, usage string, aliases ...string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Aliases: config.Aliases(name, aliases...), Usage: usage, Sources: variables(name), HideDefault: true}
}

func needed(flag *cli.StringFlag) *cli.StringFlag {
	flag.Required = true
	return flag
}

func variables(flag string) cli.ValueSourceChain { return cli.EnvVars(config.Variables(flag)...) }

// variable returns the first of a name's variables that is not empty.
func variable(name string) string {
	for _, spelling := range config.Variables(name) {
		if text := os.Getenv(spelling); text != "" {
			return text
		}
	}
	return ""
}

// parseFlag leaves the field alone if the flag is empty. Its error never quotes the value.
func parseFlag[T any](cmd *cli.Command, name string, field *T, parse func(string) (T, error)) (err error) {
	if text := strings.TrimSpace(cmd.String(name)); text != "" {
		if *field, err = parse(text); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
	}
	return nil
}

func flagNetwork(cmd *cli.Command) (n upstream.Network, _ error) {
	err := parseFlag(cmd, "proxy", &n.Proxy, config.ParseProxy)
	return n.Isolated(), err
}
