// Package admin is the administrative API, both its ends. Each operation is
// declared once, and runs either in a server that a client reaches over a
// socket, or in the client's own process when no server is running.
//
// It is not meant for new use outside this module.
package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/sys/unixsocket"
)

const (
	pathPrefix  = "/v1/admin/"
	maxRequest  = 1 << 20
	maxResponse = 256 << 20
	callTimeout = time.Minute
)

// An Op is one operation, with the types of its argument and its result.
type Op[In, Out any] struct {
	name string
	run  func(*acl.Manager, In) (Out, error)
}

// None is the argument or the result of an operation that has none.
type None struct{}

// A LiveOp is an operation that only a running server can do.
type LiveOp[In, Out any] struct {
	name string
	run  func(context.Context, Running, In) (Out, error)
}

func live[In, Out any](name string, run func(context.Context, Running, In) (Out, error)) LiveOp[In, Out] {
	return LiveOp[In, Out]{name, run}
}

// Handler serves every operation. Whoever can reach it is an admin. Without
// access control there is no manager, and only the live ones are there.
func Handler(m *acl.Manager, s Running) http.Handler {
	mux := http.NewServeMux()
	all := liveOperations
	if m != nil {
		all = slices.Concat(all, operations, consoleOperations, healthOperations)
	}
	for _, op := range all {
		op.register(mux, m, s)
	}
	return mux
}

type operation interface {
	register(*http.ServeMux, *acl.Manager, Running)
}

func (op Op[In, Out]) register(mux *http.ServeMux, m *acl.Manager, _ Running) {
	handle(mux, op.name, func(ctx context.Context, in In) (Out, error) { return op.run(m.As(ActorOf(ctx)), in) })
}

func (op LiveOp[In, Out]) register(mux *http.ServeMux, _ *acl.Manager, s Running) {
	handle(mux, op.name, func(ctx context.Context, in In) (Out, error) { return op.run(ctx, s, in) })
}

func handle[In, Out any](mux *http.ServeMux, name string, run func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST "+pathPrefix+name, func(w http.ResponseWriter, r *http.Request) {
		var in In
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err == nil {
			err = lenient.JSON(body, &in)
		}
		if err != nil {
			http.Error(w, "the argument is not valid JSON: "+err.Error(), http.StatusBadRequest)
			return
		}
		ctx := r.Context()
		if ActorOf(ctx) == (acl.Actor{}) {
			ctx = WithActor(ctx, acl.Actor{Name: r.Header.Get(userHeader), Door: audit.Command})
		}
		out, err := run(ctx, in)
		if err != nil {
			http.Error(w, err.Error(), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // fails only if the client has gone
	})
}

// statusOf tells a fault that may pass from a refusal.
func statusOf(err error) int {
	if errors.Is(err, acl.ErrStale) || errors.Is(err, broker.ErrUnavailable) {
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

// A Client runs operations.
type Client struct {
	local  *acl.Manager
	remote *http.Client
}

// Local returns a client that works on a manager directly.
func Local(m *acl.Manager) Client { return Client{local: m.As(ThisCommand())} }

// Remote returns a client of the server that listens on a Unix socket.
func Remote(socket string) Client {
	return Client{remote: &http.Client{
		Timeout: callTimeout,
		Transport: &http.Transport{
			DisableKeepAlives: true,
			DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return unixsocket.Dial(ctx, socket) },
		},
	}}
}

// Call runs the operation. A change is in force when it returns.
func (op Op[In, Out]) Call(ctx context.Context, c Client, in In) (out Out, err error) {
	if c.local != nil {
		return op.run(c.local, in)
	}
	return post[In, Out](ctx, c, op.name, in)
}

// Call needs a remote client.
func (op LiveOp[In, Out]) Call(ctx context.Context, c Client, in In) (Out, error) {
	return post[In, Out](ctx, c, op.name, in)
}

func post[In, Out any](ctx context.Context, c Client, name string, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://tacet"+pathPrefix+name, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	request.Header.Set(userHeader, ThisCommand().Name)
	response, err := c.remote.Do(request)
	if err != nil {
		return out, fmt.Errorf("asking the running server: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	answer := io.LimitReader(response.Body, maxResponse)
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(answer)
		return out, errors.New(strings.TrimSpace(string(text)))
	}
	return out, json.NewDecoder(answer).Decode(&out)
}
