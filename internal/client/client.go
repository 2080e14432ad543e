// Package client publishes to and subscribes from a tacet or ntfy server, and
// reads client.yml. It is the part of the client commands that needs no terminal.
package client

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	dialTimeout = 15 * time.Second
	// silenceTimeout lets two keepalives at the servers' default interval go missing.
	silenceTimeout = 100 * time.Second
)

// A Client talks to any number of servers, and follows no redirect.
type Client struct {
	log     *slog.Logger
	silence time.Duration
	pause   func(context.Context, time.Duration)
}

// New returns a client that logs its lost connections.
func New(log *slog.Logger) *Client {
	return &Client{log: log, silence: silenceTimeout, pause: pause}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// send makes a request on a connection of its own. Any answer but 200 is a *refusal.
func (c *Client) send(to Target, request *http.Request) (*http.Response, error) {
	if to.Login != "" {
		request.Header.Set("Authorization", string(to.Login))
	}
	client := http.Client{
		Transport:     c.transport(to.socket),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // without the URL, which holds the topic
	}
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", to, err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, fmt.Errorf("%s answered %w", to, readRefusal(response))
	}
	return response, nil
}

func (c *Client) transport(socket string) *http.Transport {
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if socket != "" {
				network, address = "unix", socket
			}
			conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, c.silence}, nil
		},
	}
	if socket == "" {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return transport
}

// An impatientConn fails once nothing has moved either way for a while. That
// bounds an upload or a stream of any length, and leaves out the time that a
// subscriber spends on a message.
type impatientConn struct {
	net.Conn
	silence time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // if this fails, so does the read
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}
