package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/upstream"
)

const healthTimeout = 5 * time.Second

func healthCommand() *cli.Command {
	return &cli.Command{
		Name:   "health",
		Usage:  "Ask the server on this machine whether it is up, and fail if not",
		Flags:  hideSettings(config.Flags()),
		Action: taking(0, 0, withSettings(checkHealth)),
	}
}

func checkHealth(ctx context.Context, cmd *cli.Command, settings *config.Config) (err error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	switch listen := settings.Listen; {
	case len(listen.HTTP) > 0:
		err = askHealth(ctx, "http", "tcp", listen.HTTP[0])
	case listen.Unix != "":
		err = askHealth(ctx, "http", "unix", listen.Unix)
	case len(listen.HTTPS) > 0:
		err = askHealth(ctx, "https", "tcp", listen.HTTPS[0])
	case settings.Wake.Listen != "":
		err = askGatewayHealth(ctx, settings)
	case len(settings.Marmot.Keys) > 0:
		return errors.New("a Marmot server alone has no listener to ask; run tacet doctor, or watch tacet_marmot_subscriptions")
	default:
		return errors.New("there is no listener to ask; give this command the server's settings")
	}
	if err != nil {
		return fmt.Errorf("not healthy: %w", err)
	}
	say(cmd, "healthy")
	return nil
}

// askHealth dials a listener's own address. One with no host means this machine.
func askHealth(ctx context.Context, scheme, network, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://localhost/v1/health", nil)
	if err != nil {
		return err
	}
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
		// The certificate is for the public name, and nothing secret is sent.
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer struct{ Healthy bool }
	err = json.NewDecoder(io.LimitReader(response.Body, 1024)).Decode(&answer)
	if err != nil || response.StatusCode != http.StatusOK || !answer.Healthy {
		return fmt.Errorf("%s answered %s, but not as a healthy server does", address, response.Status)
	}
	return nil
}

// askGatewayHealth is for a server with no other listener.
func askGatewayHealth(ctx context.Context, settings *config.Config) error {
	if p := daemon.ProbeOwnGateway(ctx, settings, "https://"+dialable(settings.Wake.Listen)); p.Class != upstream.Sent {
		return errors.New(p.Reason)
	}
	return nil
}
