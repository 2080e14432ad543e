package config

import (
	"slices"
	"strconv"

	"github.com/urfave/cli/v3"
	"go.yaml.in/yaml/v3"
)

const fileFlag = "config"

var (
	logKeys    = []string{"log-level", "debug", "trace", "log-level-overrides", "log-format", "no-log-dates", "log-file"}
	accessKeys = []string{"auth-file", "auth-default-access", "database-url", "storage-key-file", "cache-file"}
)

// LogFlags returns the flags of the root command, which every command inherits.
// No flag reads a variable: Load does, so that it can say where a value came from.
func LogFlags() []cli.Flag {
	return flagsFor(func(k key) bool { return slices.Contains(logKeys, k.name) })
}

// Flags returns --config and a flag for every other key.
func Flags() []cli.Flag {
	return withFileFlag(flagsFor(func(k key) bool { return !slices.Contains(logKeys, k.name) }))
}

// AccessFlags returns the flags of the user, access and token commands. Their
// sub-commands inherit them.
func AccessFlags() []cli.Flag {
	return withFileFlag(flagsFor(func(k key) bool { return slices.Contains(accessKeys, k.name) }))
}

func withFileFlag(flags []cli.Flag) []cli.Flag {
	return append(flags, &cli.StringFlag{
		Name:        fileFlag,
		Aliases:     []string{"c"},
		Usage:       "The settings file; its keys are also flags, and variables like TACET_AUTH_FILE",
		DefaultText: defaultFiles[0],
		TakesFile:   true,
	})
}

func flagsFor(wanted func(key) bool) (flags []cli.Flag) {
	for _, s := range new(draft).sections() {
		for _, k := range s.keys {
			if wanted(k) {
				flags = append(flags, k.flag(s.title, false))
			}
		}
	}
	for _, k := range ignoredKeys {
		if wanted(k) {
			flags = append(flags, k.flag("", true))
		}
	}
	return flags
}

func (k key) flag(category string, hidden bool) cli.Flag {
	switch k.flagKind {
	case flagToggle:
		return &cli.BoolFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, HideDefault: true}
	case flagList:
		return &cli.StringSliceFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, DefaultText: k.defaultText}
	default:
		return &cli.StringFlag{Name: k.name, Aliases: k.aliases(), Usage: k.meaning, Category: category, Hidden: hidden, DefaultText: k.defaultText}
	}
}

// flagNode returns what the command line says about a key whose flag is set.
func (k key) flagNode(cmd *cli.Command) *yaml.Node {
	switch k.flagKind {
	case flagToggle:
		return textNode(strconv.FormatBool(cmd.Bool(k.name)))
	case flagList:
		return listNode(cmd.StringSlice(k.name))
	default:
		return textNode(cmd.String(k.name))
	}
}
