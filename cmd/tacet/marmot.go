package main

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	marmot "github.com/tacet-push/tacet/marmot/client"
	"github.com/tacet-push/tacet/upstream"
)

func marmotCommand() *cli.Command {
	return &cli.Command{
		Name: "marmot", Usage: "Set up and try the notification server for Marmot chat apps",
		Commands: []*cli.Command{
			{Name: "keygen", Usage: "Write a new secret key to a file, and print its public key", ArgsUsage: "FILE", Action: taking(1, 1, makeMarmotKey)},
			{Name: "info", Usage: "Print what an app must know of this server", Flags: hideSettings(config.Flags()), Action: taking(0, 0, withSettings(showMarmot))},
			{
				Name: "seal", Usage: "Seal devices' push tokens to a server", ArgsUsage: "[TOKEN...]",
				Description: "With no argument, it reads the tokens from standard input. One for APNs is in hexadecimal.",
				Flags:       marmotServerFlags(&cli.StringFlag{Name: "platform", Usage: "apns or fcm"}),
				Action:      taking(0, math.MaxInt, sealMarmotTokens),
			},
			{
				Name: "trigger", Usage: "Wake the devices behind sealed tokens", ArgsUsage: "[SEALED...]",
				Description: "With no argument, it reads the tokens from standard input. With no relay, it prints the gift wraps and sends nothing.",
				Flags: marmotServerFlags(
					&cli.StringSliceFlag{Name: "relay", Usage: "A relay to publish on"},
					&cli.StringFlag{Name: "proxy", Usage: "A socks5:// address through which to reach the relays"},
					&cli.StringSliceFlag{Name: "decoy", Usage: "A sealed token from another group, for mip05-280 only"},
				),
				Action: taking(0, math.MaxInt, triggerMarmot),
			},
		},
	}
}

func makeMarmotKey(_ context.Context, cmd *cli.Command, args []string) error {
	key := nostr.NewSecretKey()
	if err := createSecret(args[0], []byte(key.Reveal()+"\n")); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left alone: a new key would void every token that is sealed to the old one", args[0])
	} else if err != nil {
		return err
	}
	say(cmd, "%s", key.Public())
	return nil
}

func showMarmot(_ context.Context, cmd *cli.Command, settings *config.Config) error {
	m, err := daemon.MarmotSettings(settings, upstream.Senders{})
	if err != nil {
		return err
	}
	if len(m.Apps) == 0 {
		return errors.New("marmot-keys is not set; give this command the server's settings")
	}
	for _, app := range m.Apps {
		say(cmd, "app:      %s\nkey:      %s\nnpub:     %s\n", app.ID, app.Key.Public(), app.Key.Public().Npub())
	}
	say(cmd, "relays:   %s\ndialects: %s", strings.Join(m.Relays, " "), strings.Trim(fmt.Sprint(m.Dialects), "[]"))
	return nil
}

const mostMarmotInput = 16 << 20

func marmotServerFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "server", Usage: "The server's public key, in hexadecimal or as an npub"},
		&cli.StringFlag{Name: "dialect", Value: string(marmot.PushV1), Usage: "marmot-push-v1, mip05-1084 or mip05-280"},
	}, more...)
}

func sealMarmotTokens(_ context.Context, cmd *cli.Command, args []string) error {
	var platform marmot.Platform
	if err := platform.UnmarshalText([]byte(strings.ToLower(cmd.String("platform")))); err != nil {
		return fmt.Errorf("--platform: %w", err)
	}
	server, texts, err := marmotInput(cmd, args)
	if err != nil {
		return err
	}
	lines := make([]string, len(texts))
	for i, text := range texts {
		token, err := sealMarmotToken(server, platform, text)
		if err != nil {
			return fmt.Errorf("token %d: %w", i+1, err)
		}
		lines[i] = base64.StdEncoding.EncodeToString(token.Sealed)
	}
	say(cmd, "%s", strings.Join(lines, "\n"))
	return nil
}

// sealMarmotToken refuses what a server would skip in silence.
func sealMarmotToken(server marmot.Server, platform marmot.Platform, text string) (marmot.Token, error) {
	token, err := []byte(text), error(nil)
	if platform == marmot.FCM {
		_, err = upstream.FCMDevice(text)
	} else if token, err = hex.DecodeString(text); err != nil {
		err = errors.New("write a token for APNs in hexadecimal, with no spaces")
	} else {
		_, err = upstream.APNsDevice(token)
	}
	if err != nil {
		return marmot.Token{}, err
	}
	return marmot.Seal(server, platform, token)
}

func triggerMarmot(ctx context.Context, cmd *cli.Command, args []string) error {
	var relays []string
	for _, text := range cmd.StringSlice("relay") {
		relay, err := nostr.ParseRelay(text)
		if err != nil {
			return fmt.Errorf("--relay: %w", err)
		}
		relays = append(relays, relay)
	}
	network, err := flagNetwork(cmd)
	if err != nil {
		return err
	}
	server, texts, err := marmotInput(cmd, args)
	if err != nil {
		return err
	}
	recipients, err := sealedMarmotTokens(server, "token", texts)
	if err != nil {
		return err
	}
	if cmd.IsSet("decoy") && server.Dialect != marmot.Draft {
		return fmt.Errorf("--decoy: only %s takes real tokens as decoys; %s gets random padding", marmot.Draft, server.Dialect)
	}
	decoys, err := sealedMarmotTokens(server, "decoy", cmd.StringSlice("decoy"))
	if err != nil {
		return err
	}
	triggers, err := marmot.Triggers(recipients, marmot.Decoys{Others: decoys})
	for _, trigger := range triggers {
		trigger.Relays = relays
		if len(relays) == 0 {
			err = errors.Join(err, json.NewEncoder(cmd.Root().Writer).Encode(trigger.Event))
		} else {
			err = errors.Join(err, trigger.Publish(ctx, network.Dial))
		}
	}
	return err
}

// marmotInput returns the server that the flags name, and the arguments or else the words of standard input.
func marmotInput(cmd *cli.Command, args []string) (server marmot.Server, _ []string, err error) {
	if server.Key, err = marmot.ParsePublicKey(cmd.String("server")); err != nil {
		return server, nil, fmt.Errorf("--server takes the key that tacet marmot info prints: %w", err)
	}
	if server.Dialect, err = marmot.ParseDialect(cmd.String("dialect")); err != nil {
		return server, nil, fmt.Errorf("--dialect: %w", err)
	}
	if len(args) > 0 {
		return server, args, nil
	}
	data, err := readInput(mostMarmotInput)
	if args = strings.Fields(string(lenient.Key(data))); err == nil && len(args) == 0 {
		err = errors.New("there is no token, as an argument or on standard input")
	}
	return server, args, err
}

func sealedMarmotTokens(server marmot.Server, what string, texts []string) (tokens []marmot.Token, _ error) {
	for i, text := range texts {
		sealed, err := base64.StdEncoding.DecodeString(text)
		if size := server.Dialect.TokenSize(); err != nil || len(sealed) != size {
			return nil, fmt.Errorf("%s %d is not %d bytes in base64, as %s needs; give each on one line, and check --dialect", what, i+1, size, server.Dialect)
		}
		tokens = append(tokens, marmot.Token{Server: server, Sealed: sealed})
	}
	return tokens, nil
}
