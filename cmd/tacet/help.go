package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/spelling"
)

// rootHelp keeps the groups in their order, where the library's page would sort them.
const rootHelp = `{{.Name}} - {{.Usage}}

Usage: tacet COMMAND [options]
{{$group := ""}}{{range .VisibleCommands}}{{if ne .Category $group}}{{$group = .Category}}
{{$group}}:
{{end}}   {{printf "%-10s" .Name}}  {{.Usage}}
{{end}}
A new server begins with "tacet init", and a new phone with "tacet device invite NAME".
"tacet COMMAND --help" explains a command, and "tacet serve --help" lists every setting.
`

// group puts commands under one heading of the first help page.
func group(heading string, commands ...*cli.Command) []*cli.Command {
	for _, cmd := range commands {
		cmd.Category = heading
	}
	return commands
}

// hideSettings takes the server's settings off a help page, since that of serve
// lists them. They still work. --config has no category, and so stays.
func hideSettings(flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		switch flag := flag.(type) {
		case *cli.BoolFlag:
			flag.Hidden = flag.Hidden || flag.Category != ""
		case *cli.StringFlag:
			flag.Hidden = flag.Hidden || flag.Category != ""
		case *cli.StringSliceFlag:
			flag.Hidden = flag.Hidden || flag.Category != ""
		}
	}
	return flags
}

// logHelp lists the log flags, which belong to the root command and are hidden there.
func logHelp() string {
	var help strings.Builder
	help.WriteString("Each option is also a key of the settings file. So are these, for the log:\n")
	for _, flag := range config.LogFlags() {
		help.WriteString("\n" + flag.String())
	}
	return help.String()
}

// showHelpOn answers "help WORD" and "WORD --help".
func showHelpOn(ctx context.Context, cmd *cli.Command, word string) error {
	switch {
	case cmd.Command(word) != nil:
		return cli.DefaultShowCommandHelp(ctx, cmd, word)
	case cmd.ArgsUsage != "": // the word is an argument
		return cli.DefaultShowCommandHelp(ctx, cmd.Lineage()[1], cmd.Name)
	}
	return noSuchCommand(cmd, word)
}

func noSuchCommand(cmd *cli.Command, word string) error {
	meant := meantCommand(cmd, word)
	return fmt.Errorf("%[1]s has no such command%[2]s; see %[1]s --help", cmd.FullName(), when(meant != "", " (the nearest is "+meant+")"))
}

// meantCommand returns the command that a word abbreviates or misspells, if any.
func meantCommand(cmd *cli.Command, word string) string {
	const shortestAbbreviation = 3
	names := []string{"help"}
	for _, sub := range cmd.VisibleCommands() {
		names = append(names, sub.Name)
	}
	word = strings.ToLower(word)
	abbreviated := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) })
	if abbreviated >= 0 && len(word) >= shortestAbbreviation {
		return names[abbreviated]
	}
	nearest, alike := spelling.Nearest(names, word)
	return when(alike, nearest)
}

func versionCommand() *cli.Command {
	return &cli.Command{Name: "version", Usage: "Print the version", Action: taking(0, 0, func(_ context.Context, cmd *cli.Command, _ []string) error {
		cli.ShowVersion(cmd.Root())
		return nil
	})}
}
