package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/client"
)

const maxPipedSecret = 8 << 10

func wakeClientCommands() []*cli.Command {
	const (
		piped = "With - in its place, the last argument is read from standard input, and stays out of the list of processes."
		deaf  = "A gateway gives the same answer whether or not it honours the capability. " + piped
	)
	proxy := func() cli.Flag { return textFlag("proxy", "A socks5:// address to go through, such as Tor's") }
	origin := func() cli.Flag { return needed(textFlag("gateway", "The gateway's origin")) }
	gateway := func(own ...cli.Flag) []cli.Flag {
		return append(own, origin(), textFlag("pin", "The gateway's pin"), proxy(),
			textFlag("relay", "An Oblivious HTTP relay to go through"), textFlag("ohttp-key", "The gateway's key, for a relay"))
	}
	broker := func(own ...cli.Flag) []cli.Flag {
		return append(own, needed(textFlag("server", "The broker's URL")), needed(textFlag("device", "A name that tells this device from others with the same login")),
			textFlag("user", "NAME:PASSWORD, or NAME to be asked for the password", "u"), textFlag("token", "An access token", "k"), proxy())
	}
	return []*cli.Command{
		{
			Name: "register", Usage: "Trade a device's token for a capability, and print that", ArgsUsage: "apns|fcm APP TOKEN",
			Description: "APP is the bundle ID or package name. An APNs token is in hexadecimal or base64. " + piped,
			Flags: gateway(
				&cli.BoolFlag{Name: "visible", Usage: "Wakes show the app's fixed alert"},
				&cli.BoolFlag{Name: "development", Usage: "The token is from a build that Xcode installed"},
			),
			Action: taking(3, 3, registerDevice),
		},
		{
			Name: "trigger", Usage: "Wake a device", ArgsUsage: "CAPABILITY", Description: deaf,
			Flags: gateway(), Action: taking(1, 1, useCapability((*client.Gateway).Trigger)),
		},
		{
			Name: "revoke", Usage: "End a capability", ArgsUsage: "CAPABILITY", Description: deaf,
			Flags: gateway(), Action: taking(1, 1, useCapability((*client.Gateway).Revoke)),
		},
		{
			Name: "bind", Usage: "Have a broker trigger a capability after each message on a topic", ArgsUsage: "TOPIC CAPABILITY", Description: piped,
			Flags:  broker(origin(), textFlag("expires", "How long the binding lasts, such as 7d; unset means 29 days")),
			Action: taking(2, 2, bindCapability),
		},
		{Name: "unbind", Usage: "Erase a binding", ArgsUsage: "TOPIC", Flags: broker(), Action: taking(1, 1, unbindCapability)},
	}
}

func flagGateway(cmd *cli.Command) (*client.Gateway, error) {
	var at origin.Origin
	network, err := flagNetwork(cmd)
	g := &client.Gateway{Dial: network.Dial}
	err = errors.Join(err, parseFlag(cmd, "gateway", &at, config.ParseWakeOrigin), parseFlag(cmd, "pin", &g.Pin, client.ParsePin),
		parseFlag(cmd, "relay", &g.Relay, config.ParseWakeRelay), parseFlag(cmd, "ohttp-key", &g.Key, client.ParseObliviousKey))
	if err == nil && (g.Relay == "") != (g.Key == client.ObliviousKey{}) {
		err = errors.New("--relay and --ohttp-key need each other")
	}
	g.Origin = at.String()
	return g, err
}

func flagBroker(cmd *cli.Command) (*client.Broker, error) {
	var at origin.Origin
	network, err := flagNetwork(cmd)
	if err := errors.Join(err, parseFlag(cmd, "server", &at, origin.Parse)); err != nil {
		return nil, err
	}
	login, err := flagLogin(cmd)
	if err == nil && login == "" {
		err = errors.New("a binding belongs to a login: give --user or --token")
	}
	return &client.Broker{URL: at.String(), Authorization: string(login), Dial: network.Dial}, err
}

// secretArgument reads standard input for "-".
func secretArgument(text string) (string, error) {
	if text != "-" {
		return strings.TrimSpace(text), nil
	}
	piped, err := readInput(maxPipedSecret)
	return strings.TrimSpace(string(lenient.Key(piped))), err
}

func capabilityArgument(text string) (c client.Capability, err error) {
	if text, err = secretArgument(text); err == nil {
		err = c.UnmarshalText([]byte(text))
	}
	return c, err
}

func registerDevice(ctx context.Context, cmd *cli.Command, args []string) error {
	gateway, flagErr := flagGateway(cmd)
	token, err := secretArgument(args[2])
	if err := cmp.Or(flagErr, err); err != nil {
		return err
	}
	t := client.Target{Platform: client.FCM, Environment: client.Production, Profile: client.Background, App: args[1], Token: []byte(token)}
	switch strings.ToLower(args[0]) {
	case "fcm":
	case "apns":
		t.Platform, t.Token = client.APNs, upstream.DecodeAPNs(token)
		if t.Token == nil {
			return errors.New("an APNs token is written in hexadecimal or base64, with no spaces or brackets")
		}
	default:
		return usageError(cmd)
	}
	if cmd.Bool("development") {
		t.Environment = client.Development
	}
	if cmd.Bool("visible") {
		t.Profile = client.Visible
	}
	grant, err := gateway.Register(ctx, t)
	if err != nil {
		return err
	}
	text, err := grant.Capability.MarshalText()
	say(cmd, "%s", text)
	fmt.Fprintln(cmd.Root().ErrWriter, "expires", grant.Expires.UTC().Format(time.RFC3339))
	return err
}

func useCapability(use func(*client.Gateway, context.Context, client.Capability) error) action {
	return func(ctx context.Context, cmd *cli.Command, args []string) error {
		gateway, flagErr := flagGateway(cmd)
		capability, err := capabilityArgument(args[0])
		if err := cmp.Or(flagErr, err); err != nil {
			return err
		}
		return use(gateway, ctx, capability)
	}
}

func bindCapability(ctx context.Context, cmd *cli.Command, args []string) (err error) {
	binding := client.Binding{Topic: topicIn(args[0]), Device: cmd.String("device"), Gateway: cmd.String("gateway")}
	binding.Capability, err = capabilityArgument(args[1])
	if err := errors.Join(err, parseFlag(cmd, "expires", &binding.Expires, fromNow)); err != nil {
		return err
	}
	broker, err := flagBroker(cmd)
	if err != nil {
		return err
	}
	return broker.Bind(ctx, binding)
}

func fromNow(text string) (time.Time, error) {
	life, err := lenient.Duration(text)
	return time.Now().Add(life), err
}

func unbindCapability(ctx context.Context, cmd *cli.Command, args []string) error {
	broker, err := flagBroker(cmd)
	if err != nil {
		return err
	}
	return broker.Unbind(ctx, topicIn(args[0]), cmd.String("device"))
}
