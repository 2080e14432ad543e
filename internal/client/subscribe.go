package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"
)

// The pause before connecting again doubles from the first of these to the second.
const (
	shortestPause = 500 * time.Millisecond
	longestPause  = time.Minute
)

var errClosed = errors.New("the server closed the stream")

// A Query says which messages to read.
type Query struct {
	Target
	Since     string // in any form that the server takes
	Scheduled bool
	Filters   url.Values
}

// Poll delivers the stored messages, and returns.
func (c *Client) Poll(ctx context.Context, q Query, deliver func(*Event) error) error {
	return c.read(ctx, q, url.Values{"poll": {"1"}}, func(e *Event) error {
		if e.Kind != kindMessage {
			return nil
		}
		return deliver(e)
	})
}

// Subscribe delivers each message once, across lost connections. It returns when
// the context ends, deliver fails or the server refuses for good.
func (c *Client) Subscribe(ctx context.Context, q Query, deliver func(*Event) error) error {
	place := newCursor(q.Since)
	for backoff := shortestPause; ; backoff = min(2*backoff, longestPause) {
		var undelivered error
		q.Since = place.since
		err := c.read(ctx, q, nil, func(e *Event) error {
			isNew := place.advance(e)
			if e.Kind == kindOpen {
				c.log.Debug("Subscribed", "server", q.String())
			} else {
				backoff = shortestPause // the connection has proved itself
			}
			if isNew {
				undelivered = deliver(e)
			}
			return undelivered
		})
		if err := cmp.Or(ctx.Err(), undelivered); err != nil {
			return err
		}
		wait := backoff - rand.N(backoff/2) // so that subscribers do not all return at once
		if refused, ok := errors.AsType[*refusal](err); ok {
			if refused.lasts() {
				return err
			}
			wait = max(wait, refused.retryAfter)
		}
		c.log.Warn("Not connected", "server", q.String(), "error", cmp.Or(err, errClosed), "retry", wait.Round(time.Millisecond).String())
		c.pause(ctx, wait)
	}
}

// read makes one request for a JSON stream, and reads it to its end.
func (c *Client) read(ctx context.Context, q Query, extra url.Values, handle func(*Event) error) error {
	address := q.url.JoinPath("json")
	values := address.Query()
	maps.Copy(values, q.Filters)
	maps.Copy(values, extra)
	if q.Since != "" {
		values.Set("since", q.Since)
	}
	if q.Scheduled {
		values.Set("scheduled", "1")
	}
	address.RawQuery = values.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.send(q.Target, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := readEvents(response.Body, handle); err != nil {
		return fmt.Errorf("reading from %s: %w", q.Target, err)
	}
	return nil
}
