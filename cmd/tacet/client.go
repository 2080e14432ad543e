package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/client"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/observe/logging"
)

const (
	fallbackHost = "http://127.0.0.1:2586"

	topicHelp = `TOPIC is a name, HOST/NAME for HTTPS, or a URL. A name alone is on the default-host
of client.yml, or else on this machine's server.`
)

// clientFlags returns what publish and subscribe share, and then their own.
func clientFlags(own ...cli.Flag) []cli.Flag {
	file := textFlag("config", "The client's settings, in place of tacet/client.yml or ntfy/client.yml", "c")
	file.TakesFile = true
	return append([]cli.Flag{
		file,
		textFlag("user", "NAME:PASSWORD, or NAME to be asked for the password", "u"),
		textFlag("token", "An access token", "k"),
	}, own...)
}

func loadClientConfig(cmd *cli.Command) (*client.Config, error) {
	settings, err := client.LoadConfig(cmd.String("config"))
	if err == nil && settings.Host.IsZero() {
		settings.Host, err = localHost(cmd)
	}
	return settings, err
}

// localHost finds this machine's server from its settings, if they can be read.
func localHost(cmd *cli.Command) (client.Host, error) {
	settings, err := config.Load(cmd.Root()) // which does not take the client's --config for its own
	switch {
	case err != nil, settings.File == "" && variable("LISTEN_HTTP") == "":
	case settings.Private.Public != config.ReachAll && daemon.Answers(context.Background(), settings): // loopback would count as outside
		return client.UnixHost(daemon.AdminSocket(settings)), nil
	case len(settings.Listen.HTTP) > 0:
		return client.ParseHost("http://" + dialable(settings.Listen.HTTP[0]))
	case settings.Listen.Unix != "":
		return client.UnixHost(settings.Listen.Unix), nil
	case !settings.BaseURL.IsZero(): // the name that the certificate is for
		return client.ParseHost(settings.BaseURL.String())
	}
	return client.ParseHost(fallbackHost)
}

// dialable turns a listener's "any address" into loopback.
func dialable(address string) string {
	host, port, _ := net.SplitHostPort(address) // config has checked it
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// flagLogin returns the login that --user or --token gives, if any.
func flagLogin(cmd *cli.Command) (client.Login, error) {
	user, token := cmd.String("user"), cmd.String("token")
	switch name, password, complete := strings.Cut(user, ":"); {
	case user != "" && token != "":
		return "", errors.New("cannot set both --user and --token")
	case token != "":
		return client.Token(token), nil
	case user == "":
		return "", nil
	case complete:
		return client.Password(name, password), nil
	}
	password, err := passwordPrompt()("password: ")
	if errors.Is(err, io.EOF) {
		return "", fmt.Errorf("no password was given: type one, or set TACET_USER to %s:PASSWORD", user)
	}
	return client.Password(user, password), err
}

// clientLog returns the log of a client command. The root's flags and their
// variables shape it, and the server's settings file does not.
func clientLog(cmd *cli.Command) (*slog.Logger, error) {
	level, err := logging.ParseLevel(cmp.Or(logSetting(cmd, "log-level"), "info"))
	if err != nil {
		return nil, fmt.Errorf("log-level: %w", err)
	}
	if logToggle(cmd, "trace") {
		level = logging.LevelTrace
	} else if logToggle(cmd, "debug") {
		level = slog.LevelDebug
	}
	log, _, _, err := daemon.NewLog(config.Log{ // its file stays open until the command exits
		Level: level, File: logSetting(cmd, "log-file"),
		Format: logging.Format{JSON: strings.EqualFold(logSetting(cmd, "log-format"), "json"), NoDates: logToggle(cmd, "no-log-dates")},
	})
	return log, err
}

func logSetting(cmd *cli.Command, name string) string {
	if cmd.IsSet(name) {
		return fmt.Sprint(cmd.Value(name))
	}
	return variable(name)
}

func logToggle(cmd *cli.Command, name string) bool {
	on, _ := strconv.ParseBool(logSetting(cmd, name))
	return on
}
