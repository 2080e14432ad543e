package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	brokerTimeout = 30 * time.Second
	maxRefusal    = 4 << 10
)

// A Broker is a tacet server, and a login there.
type Broker struct {
	URL           string // with no path
	Authorization string // the header's value, such as "Bearer tk_..."

	// Dial, if set, makes the connections.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Binding asks a broker to trigger a capability after each message on a topic.
type Binding struct {
	Topic string
	// Device tells the devices of one login apart: 1 to 64 letters, digits, _ and -.
	// A WebSocket that gives the same name as its wake-device is not woken while it answers.
	Device  string
	Gateway string // its origin
	Grant          // with no expiry, the binding lasts 29 days
}

// Bind makes a binding, or replaces the device's earlier one for that topic.
func (b *Broker) Bind(ctx context.Context, binding Binding) error {
	body := bindingRequest{Topic: binding.Topic, Device: binding.Device, Gateway: binding.Gateway, Capability: &binding.Capability}
	if !binding.Expires.IsZero() {
		body.Expires = binding.Expires.Unix()
	}
	return b.call(ctx, http.MethodPost, body)
}

// Unbind erases a binding that the same credential made, if there is one. It does not revoke the capability.
func (b *Broker) Unbind(ctx context.Context, topic, device string) error {
	return b.call(ctx, http.MethodDelete, bindingRequest{Topic: topic, Device: device})
}

type bindingRequest struct {
	Topic      string      `json:"topic"`
	Device     string      `json:"device"`
	Gateway    string      `json:"gateway,omitempty"`
	Capability *Capability `json:"capability,omitempty"`
	Expires    int64       `json:"expires,omitempty"`
}

// call follows no redirect, which would take the login and the capability elsewhere.
func (b *Broker) call(ctx context.Context, method string, content bindingRequest) error {
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	body, _ := json.Marshal(content) // strings and numbers always encode
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(b.URL, "/")+"/v1/wake", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {b.Authorization}, "Content-Type": {"application/json"}}
	response, err := (&http.Transport{DialContext: b.Dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer struct {
		Success bool
		Error   string
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusal)).Decode(&answer) // a proxy's page has neither
	if response.StatusCode != http.StatusOK || !answer.Success {
		return fmt.Errorf("%w: %q", StatusError(response.StatusCode), answer.Error)
	}
	return nil
}
