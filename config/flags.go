package config

import (
	"slices"
	"strconv"

	"github.com/urfave/cli/v3"
	"go.yaml.in/yaml/v3"
)

const fileFlag = "config"

// accessKeys are the keys that are flags of the commands that manage access.
var accessKeys = []string{
	"auth-file", "auth-default-access", "database-url", "storage-key-file", "cache-file",
	"log-level", "debug", "trace", "log-level-overrides", "log-format", "no-log-dates", "log-file",
}

// Flags returns --config and a flag for every key. The flags read no variables:
// Load does, so that it can say where a value came from.
func Flags() []cli.Flag {
	return flagsFor(func(key) bool { return true })
}

// AccessFlags returns the flags of the user, access and token commands. Their
// sub-commands inherit them.
func AccessFlags() []cli.Flag {
	return flagsFor(func(k key) bool { return slices.Contains(accessKeys, k.name) })
}

func flagsFor(wanted func(key) bool) []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{
		Name:        fileFlag,
		Aliases:     []string{"c"},
		Usage:       "The settings file; its keys are also flags, and variables like TACET_AUTH_FILE",
		DefaultText: defaultFiles[0],
		TakesFile:   true,
	}}
	for _, s := range new(draft).sections() {
		for _, k := range s.keys {
			if wanted(k) {
				flags = append(flags, k.flag(s.title, false))
			}
		}
	}
	for _, k := range idleKeys {
		if wanted(k) {
			flags = append(flags, k.flag("", true))
		}
	}
	return flags
}

func (k key) flag(category string, hidden bool) cli.Flag {
	switch k.shape {
	case shapeToggle:
		return &cli.BoolFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, HideDefault: true}
	case shapeList:
		return &cli.StringSliceFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, DefaultText: k.fallback}
	default:
		return &cli.StringFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, DefaultText: k.fallback}
	}
}

// flagNode returns what the command line says about a key whose flag is set.
func (k key) flagNode(cmd *cli.Command) *yaml.Node {
	switch k.shape {
	case shapeToggle:
		return textNode(strconv.FormatBool(cmd.Bool(k.name)))
	case shapeList:
		return listNode(cmd.StringSlice(k.name))
	default:
		return textNode(cmd.String(k.name))
	}
}
