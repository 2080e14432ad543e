package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/matrix"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/web"
)

const consolePath = "/v1/console" // inside the tunnel

var errNotAdmin = api.Error{Code: 40301, Text: "forbidden: the console is for admins"}

// Console serves the admins' page, and to a logged-in admin the operations. Only a token
// or a password grants access, never a cookie or an address, so a page of another site gains
// nothing, even by DNS rebinding. Cross-origin requests are refused as well.
func (s *Server) Console(operations http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", web.ServeConsole)
	mux.HandleFunc("GET /static/", func(w http.ResponseWriter, r *http.Request) {
		if !web.ServeFile(w, r) {
			http.NotFound(w, r)
		}
	})
	mux.Handle("POST /v1/admin/log-in", s.admitAdmin(s.accounts.LogInToConsole))
	mux.Handle("POST /v1/admin/", s.admitAdmin(api.Plain(operations.ServeHTTP)))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *Server) admitAdmin(handle api.Handler) http.Handler {
	serve := func(r *api.Request) error {
		// The body comes first, so that a slow one cannot outlast its sender's role.
		body, err := r.ReadBody(api.MaxChangeBody, api.ErrJSONTooLarge)
		if err != nil {
			return err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch err := s.identify(r); {
		case err != nil:
			return err
		case !r.Visitor.LoggedIn():
			return api.ErrUnauthorized
		case !s.access.Snapshot().IsAdmin(r.Visitor.Caller):
			return errNotAdmin
		}
		r.Request = r.WithContext(admin.WithActor(r.Context(), r.Actor()))
		return handle(r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		// A forwarding header is not believed here: it would lift the limit on wrong passwords.
		r := &api.Request{Request: hr, Writer: w, Address: peerAddress(hr), Console: true}
		if err := serve(r); err != nil {
			s.refuse(r, err)
		}
	})
}

// WithConsole returns the API with the console under a path that no topic can have.
func (s *Server) WithConsole(console http.Handler) http.Handler {
	mounted := http.StripPrefix(consolePath, console)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == consolePath:
			http.Redirect(w, r, consolePath+"/", http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, consolePath+"/"):
			mounted.ServeHTTP(w, r)
		default:
			s.ServeHTTP(w, r)
		}
	})
}

// Config returns the settings that the server runs with.
func (s *Server) Config() *config.Config { return s.current.Load() }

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
func (s *Server) TestPush(ctx context.Context, test admin.TestPush) (broker.ID, error) {
	name, err := s.topicOfTest(test)
	if err != nil {
		return "", err
	}
	caller, ok := s.access.Snapshot().Resume(test.User, acl.Session{})
	if !ok {
		return "", acl.ErrNoUser
	}
	to := target{visitor: s.budgets.Visitor(caller, netip.IPv4Unspecified()), topic: name}
	if !caller.LoggedIn() {
		to.reach = s.config.Private.Public
	}
	if asPush := s.forApp(to); asPush.push {
		to = asPush
	}
	p, err := s.publishContent(ctx, to, broker.Content{Event: broker.EventMessage, Text: "A test from the console of tacet"})
	if errors.Is(err, api.ErrForbidden) {
		err = api.ErrForbidden.Because(errors.New("no rule lets this sender write to that topic"))
	}
	if err != nil {
		return "", errors.New(reason(err))
	}
	return p.Message.ID, nil
}

// topicOfTest hands a URL to the gateway, as a homeserver would. It is never fetched.
func (s *Server) topicOfTest(test admin.TestPush) (topic.Name, error) {
	if test.URL == "" {
		return topic.ParsePath(string(test.Topic))
	}
	key, _ := json.Marshal(test.URL)
	deliveries, err := s.gateway.Load().Route(fmt.Appendf(nil, `{"notification":{"devices":[{"pushkey":%s}]}}`, key))
	if err != nil {
		return "", err
	}
	if d := deliveries[0]; d.Verdict != matrix.Foreign {
		return topic.ParsePath(string(d.Topic))
	}
	return "", errors.New("that URL is not under base-url or base-url-aliases, so a real push to it is dropped")
}

// openReading tries each of everyone's rules, and the default, since one can cover another.
func openReading(rules *acl.Snapshot) (open []acl.Decision) {
	seen := make(map[acl.Decision]bool)
	for _, rule := range append(rules.Rules(rules.User(acl.Everyone)), acl.Rule{Pattern: "*"}) {
		d := rules.Decide(acl.Everyone, rule.Pattern.Sample())
		if d.Permission.Allows(acl.Read) && !seen[d] {
			open, seen[d] = append(open, d), true
		}
	}
	return open
}

// Exposure tries the rules in force on names such as a phone would make up.
func (s *Server) Exposure() admin.Exposure {
	rules := s.access.Snapshot()
	e := admin.Exposure{
		BaseURL:        s.config.BaseURL.String(),
		HasAccounts:    s.config.HasAccounts(),
		PrivateReading: s.config.Private.Public != config.ReachAll,
		Default:        rules.Default(),
		Open:           openReading(rules),
	}
	for _, pattern := range s.config.UnifiedPush.Topics {
		name := pattern.Sample()
		mayRead := func(u *acl.User) bool { return rules.Decide(u.Name, name).Permission.Allows(acl.Read) }
		e.Rules = append(e.Rules, admin.EndpointAccess{
			Pattern:   pattern,
			Anonymous: rules.Decide(acl.Everyone, name).Permission,
			HasReader: slices.ContainsFunc(rules.Users(), mayRead),
			Shareable: slices.ContainsFunc(rules.Users(), func(u *acl.User) bool { return u.Role == acl.RoleUser && u.Device == nil && mayRead(u) }),
		})
	}
	return e
}

// StartProbe hands out a probe, which lasts until EndProbe or for a minute.
func (s *Server) StartProbe() (admin.Probe, error) { return s.probes.Start() }

// EndProbe forgets a probe, and says what arrived for it.
func (s *Server) EndProbe(secret admin.Probe) admin.Sightings { return s.probes.End(secret) }
