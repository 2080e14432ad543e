package main

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"

	"github.com/urfave/cli/v3"
)

func webPushCommand() *cli.Command {
	return &cli.Command{
		Name: "webpush", Usage: "Make the keys for notifications to browsers",
		Commands: []*cli.Command{{
			Name: "keys", Usage: "Make a VAPID key pair",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "output-file", Aliases: []string{"f"}, Usage: "Write the pair to this new file, as YAML", TakesFile: true},
			},
			Action: taking(0, 0, makeWebPushKeys),
		}},
	}
}

func makeWebPushKeys(_ context.Context, cmd *cli.Command, _ []string) error {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	encode := base64.RawURLEncoding.EncodeToString
	pair := fmt.Sprintf("web-push-public-key: %s\nweb-push-private-key: %s\n", encode(key.PublicKey().Bytes()), encode(key.Bytes()))

	path := cmd.String("output-file")
	if path == "" {
		say(cmd, "Web Push keys generated. Add these lines to server.yml:\n\n%s"+
			"web-push-file: /var/lib/tacet/webpush.db\nweb-push-email-address: <email address>", pair)
		return nil
	}
	if err := createSecret(path, []byte("---\n"+pair)); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left alone: new keys would cut off every subscribed browser", path)
	} else if err != nil {
		return err
	}
	say(cmd, "Web Push keys written to %s.", path)
	return nil
}
