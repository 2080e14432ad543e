package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/web"
)

const (
	consolePath     = "/v1/console" // inside the tunnel
	consoleLifetime = 12 * time.Hour
)

var errNotAdmin = apiError{code: 40301, text: "forbidden: the console is for admins"}

// Console serves the admins' page, and to a logged-in admin the operations. No
// cookie or address grants anything, so another site has nothing to borrow, not
// even by rebinding its name; its requests are refused besides.
func (s *Server) Console(operations http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", web.ServeConsole)
	mux.HandleFunc("GET /static/", func(w http.ResponseWriter, r *http.Request) {
		if !web.ServeFile(w, r) {
			http.NotFound(w, r)
		}
	})
	mux.Handle("POST /v1/admin/log-in", s.admitAdmin(s.logInToConsole))
	mux.Handle("POST /v1/admin/", s.admitAdmin(func(r *request) error {
		operations.ServeHTTP(r.w, r.Request)
		return nil
	}))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *Server) admitAdmin(handle func(*request) error) http.Handler {
	serve := func(r *request) error {
		// The body comes first, so that a slow one cannot outlast its sender's role.
		body, err := r.body(maxAccountBody, errJSONTooLarge)
		if err != nil {
			return err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch err := s.identify(r); {
		case err != nil:
			return err
		case !r.visitor.LoggedIn():
			return errUnauthorized
		case !s.isAdmin(r):
			return errNotAdmin
		}
		return handle(r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		// A forwarding header is not believed here: it would lift the limit on wrong passwords.
		r := &request{Request: hr, w: w, address: peerAddress(hr)}
		if err := serve(r); err != nil {
			s.refuse(r, err)
		}
	})
}

func (s *Server) logInToConsole(r *request) error {
	expires := time.Now().Add(consoleLifetime).Unix()
	return s.withAccounts(func(r *request) error {
		return s.issueToken(r, r.visitor.Name(), tokenOrder{Label: "console", Expires: &expires})
	})(r)
}

// ListenForAdmins opens admin-listen, if that is set.
func (s *Server) ListenForAdmins(console http.Handler) ([]Site, error) {
	o := opener{log: s.log}
	if address := s.config.Web.AdminListen; address != "" {
		o.add("admin-listen", console, o.tcp(address, nil))
	}
	return o.sites, o.err
}

// WithConsole returns the site with the console under a path that no topic can have.
func (site Site) WithConsole(console http.Handler) Site {
	api, mounted := site.Handler, http.StripPrefix(consolePath, console)
	site.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == consolePath:
			http.Redirect(w, r, consolePath+"/", http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, consolePath+"/"):
			mounted.ServeHTTP(w, r)
		default:
			api.ServeHTTP(w, r)
		}
	})
	return site
}

// Config returns the settings that the server was started with.
func (s *Server) Config() *config.Config { return s.config }

// Figures returns a sample for the console's charts.
func (s *Server) Figures() admin.Figures {
	return admin.Figures{Streams: s.Streams(), Figures: s.metrics.Figures()}
}

// DeviceStreams counts the open streams of each device that has any.
func (s *Server) DeviceStreams() map[string]int {
	rules, counts := s.access.Snapshot(), make(map[string]int)
	for _, rd := range s.streams.Grants() {
		if owner := rules.User(rd.caller.Owner()); owner != nil && owner.Device != nil {
			counts[owner.Name]++
		}
	}
	return counts
}

// TestPush publishes a fixed text, under the same rules and budgets as any
// message. To an endpoint it goes as a push.
func (s *Server) TestPush(ctx context.Context, order admin.TestPush) (broker.ID, error) {
	name, err := topic.Parse(string(order.Topic))
	if err != nil {
		return "", err
	}
	caller, ok := s.access.Snapshot().Resume(order.User, acl.Session{})
	if !ok {
		return "", acl.ErrNoUser
	}
	to := target{visitor: s.budgets.Visitor(caller, netip.IPv4Unspecified()), topic: name, opaque: s.isEndpoint(name)}
	p, err := s.publishContent(ctx, to, broker.Content{Event: broker.EventMessage, Text: "A test from the console of tacet"})
	if err != nil {
		return "", errors.New(reason(err))
	}
	return p.Message.ID, nil
}
