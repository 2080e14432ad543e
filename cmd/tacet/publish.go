package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/internal/client"
)

// maxPipedMessage bounds what is read into memory. --file streams, and has no bound.
const maxPipedMessage = 1 << 20

// publishParameters are the flags that are sent under their own names.
var publishParameters = []struct {
	name, usage string
	aliases     []string
}{
	{"title", "The message's title", []string{"t"}},
	{"priority", "1 to 5, or min, low, default, high or max", []string{"p"}},
	{"tags", "Tags and emoji names, with commas between", []string{"tag", "T"}},
	{"delay", "When to deliver: a duration, a Unix time or a phrase such as 8:30am", []string{"at", "in", "D"}},
	{"click", "A URL to open when the notification is tapped", []string{"U"}},
	{"icon", "The URL of the notification's icon", []string{"i"}},
	{"actions", "Buttons, as a JSON array or in the short form", []string{"A"}},
	{"attach", "The URL of an attachment", []string{"a"}},
	{"filename", "The attachment's name", []string{"name", "n"}},
	{"template", "yes, or a template's name, to make the message from a JSON body", []string{"tpl"}},
	{"sequence-id", "Replace the notification that has this ID", []string{"sid", "S"}},
	{"email", "Also send the message to this address", []string{"mail", "e"}},
}

func publishCommand() *cli.Command {
	flags := clientFlags(textFlag("message", "The message, in place of the arguments", "m"))
	for _, p := range publishParameters {
		flags = append(flags, textFlag(p.name, p.usage, p.aliases...))
	}
	file := textFlag("file", "A file to upload; - for standard input", "f")
	file.TakesFile = true
	return &cli.Command{
		Name: "publish", Aliases: []string{"pub", "send", "trigger"}, Usage: "Send a message", ArgsUsage: "TOPIC [MESSAGE...]",
		Description: topicHelp + ` If TACET_TOPIC or NTFY_TOPIC is set,
leave it out. Options come first: all that follows the topic is the message.

   tacet publish -p high backups 'Backup failed'
   tacet publish --file report.pdf reports 'For March'
   tacet publish --wait-cmd backups rsync -a /home /mnt
   df -h | tacet publish push.example.org/disks`,
		Flags: append(flags, file,
			toggleFlag("markdown", "The message is Markdown", "md"),
			toggleFlag("no-cache", "Deliver the message without storing it", "C"),
			toggleFlag("no-firebase", "Do not pass the message to Firebase", "F"),
			toggleFlag("wait-cmd", "Run the arguments as a command first, and report how it ended", "cmd", "done"),
			&cli.IntFlag{
				Name: "wait-pid", Aliases: []string{"pid", "wait_pid"}, Usage: "Wait for this process to end first",
				Sources: variables("wait-pid"), HideDefault: true,
			},
			toggleFlag("quiet", "Do not print the server's answer", "q"),
		),
		StopOnNthArg: new(1),
		Action:       publish,
	}
}

func publish(ctx context.Context, cmd *cli.Command) error {
	address, args := variable("TOPIC"), cmd.Args().Slice()
	if address == "" {
		if len(args) == 0 {
			return usageError(cmd)
		}
		address, args = args[0], args[1:]
	}
	// All that can be wrong is found before a wait, which may take hours.
	log, logErr := clientLog(cmd)
	settings, settingsErr := loadClientConfig(cmd)
	if err := cmp.Or(logErr, settingsErr, checkPublishFlags(cmd, args)); err != nil {
		return err
	}
	message, err := givenMessage(cmd, args)
	if err != nil {
		return err
	}
	login, err := flagLogin(cmd)
	if err != nil {
		return err
	}
	target, err := settings.Target(address, login)
	if err != nil {
		return err
	}
	outcome, err := waitAsAsked(ctx, cmd, args)
	if err != nil {
		return err
	}
	reply, err := sendMessage(ctx, cmd, client.New(log), target, cmp.Or(message, outcome))
	if err == nil && !cmd.Bool("quiet") {
		say(cmd, "%s", reply)
	}
	return err
}

func checkPublishFlags(cmd *cli.Command, args []string) error {
	switch user := cmd.String("user"); {
	case cmd.Int("wait-pid") < 0:
		return errors.New("--wait-pid needs a process ID")
	case cmd.Bool("wait-cmd") && cmd.Int("wait-pid") != 0:
		return errors.New("cannot set both --wait-cmd and --wait-pid")
	case cmd.Bool("wait-cmd") && len(args) == 0:
		return errors.New("--wait-cmd needs a command after the topic")
	case cmd.String("file") == "-" && user != "" && !strings.Contains(user, ":"):
		return errors.New("standard input holds the file, so the password cannot be asked for: set TACET_USER to NAME:PASSWORD")
	}
	return nil
}

// givenMessage returns the text from --message, the arguments or a pipe.
func givenMessage(cmd *cli.Command, args []string) (string, error) {
	message := cmp.Or(cmd.String("message"), when(!cmd.Bool("wait-cmd"), strings.Join(args, " ")))
	if message != "" || cmd.String("file") == "-" || !stdinIsRedirected() {
		return message, nil
	}
	piped, err := readInput(maxPipedMessage)
	if err != nil {
		return "", fmt.Errorf("%w; send it with --file=-", err)
	}
	return strings.TrimSpace(string(piped)), nil
}

func stdinIsRedirected() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// sendMessage sends the text as the body or, if there is a file, beside it.
func sendMessage(ctx context.Context, cmd *cli.Command, c *client.Client, to client.Target, message string) ([]byte, error) {
	parameters := flagParameters(cmd)
	path := cmd.String("file")
	if path == "" {
		return c.Publish(ctx, to, parameters, strings.NewReader(message))
	}
	file, name := os.Stdin, "stdin"
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
		name = filepath.Base(path)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; --file takes one file", path)
	}
	parameters["filename"], parameters["message"] = cmp.Or(cmd.String("filename"), name), message
	return c.Publish(ctx, to, parameters, file)
}

func flagParameters(cmd *cli.Command) map[string]string {
	parameters := map[string]string{
		"markdown": when(cmd.Bool("markdown"), "yes"),
		"cache":    when(cmd.Bool("no-cache"), "no"),
		"firebase": when(cmd.Bool("no-firebase"), "no"),
	}
	for _, p := range publishParameters {
		parameters[p.name] = cmd.String(p.name)
	}
	// A list of actions is often written over several lines.
	parameters["actions"] = strings.ReplaceAll(parameters["actions"], "\n", " ")
	return parameters
}
