package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/matrix"
	"github.com/tacet-push/tacet/server/admin"
)

const nginxReadTimeout = 60 * time.Second

// running is what a server says of itself.
type running struct {
	admin.Status
	admin.Exposure
}

func (e *exam) checkServer(ctx context.Context) {
	if e.Socket == "" {
		e.note(aboutServer, Unchecked, "a server with no database has no socket for commands, so streams and rules cannot be checked").
			cure("give the server's settings with --config, or set cache-file, without which a restart loses waiting pushes")
		return
	}
	var s running
	var err error
	if s.Status, err = ask(ctx, e, admin.GetStatus, admin.None{}); err == nil {
		s.Exposure, err = ask(ctx, e, admin.GetExposure, admin.None{})
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		e.note(aboutServer, Fault, "%v", admin.ErrNotRunning).
			cure("start tacet serve; if it runs, give tacet doctor the same settings and working directory")
		return
	case err != nil:
		e.note(aboutServer, Fault, "%v", err).cure("run tacet doctor as the server's user, and from the same version of tacet")
		return
	}
	e.server = &s
	e.note(aboutServer, Passed, "version %s is running", s.Version)
	if ours := e.Settings.BaseURL.String(); s.BaseURL != ours {
		e.note(aboutServer, Fault, "it runs with base-url %s, but these settings have %s", cmp.Or(s.BaseURL, "unset"), cmp.Or(ours, "none")).
			cure("restart the server, or give tacet doctor the same flags and variables")
	}
}

func (e *exam) checkSettings() {
	if e.server == nil {
		return
	}
	if problem := e.server.SettingsProblem; problem != "" {
		first, _, _ := strings.Cut(problem, "\n")
		e.note(aboutSettings, Fault, "the server could not read its settings again: %s", first).cure("mend the file, and run tacet check; a restart would fail")
	}
	const differ = "the file and the running server differ in %s"
	if keys := e.server.Unapplied.Live; len(keys) > 0 {
		e.note(aboutSettings, Warning, differ, strings.Join(keys, ", ")).cure("reload the server: systemctl reload tacet, or SIGHUP")
	}
	if keys := e.server.Unapplied.Restart; len(keys) > 0 {
		e.note(aboutSettings, Warning, differ, strings.Join(keys, ", ")).cure("restart the server")
	}
}

// checkOwnCertificate sees what a proxy hides: the certificate that only the tunnel uses.
func (e *exam) checkOwnCertificate() {
	if e.server == nil || e.server.CertificateProblem == "" {
		return
	}
	severity, cure := Fault, "mend cert-file and key-file; a restart would fail"
	if e.Now().Before(e.server.CertificateExpires) {
		severity = Warning
	}
	if acme := &e.Settings.ACME; acme.UsesDNS() {
		cure = "check the acme-dns settings; a restart tries again at once"
	} else if acme.Email != "" {
		cure = "let the authority reach listen-https on port 443, or listen-http on port 80; a restart tries again at once"
	}
	e.note(aboutCertificate, severity, "the server cannot get a new one: %s", e.server.CertificateProblem).cure("%s", cure)
}

func (e *exam) checkPlainHTTP() {
	if e.Settings.ElementRefusesBaseURL() {
		e.note(aboutBaseURL, Warning, "Element refuses plain HTTP to %s, and silently sends its pushes through a public gateway", e.Settings.BaseURL.Host()).
			cure("use https://, or on a private network a name that ends in .lan or .home.arpa")
	}
}

func (e *exam) checkDroppedOrigins() {
	if e.server == nil {
		return
	}
	if e.server.Figures.ForeignOrigin {
		n := e.server.Figures.MatrixDrops[string(matrix.DropForeignOrigin)]
		e.note(aboutOrigin, Fault, "Matrix pushes dropped since the start because their push key is not under base-url: %d", n).
			cure("the server's log names their origin; make it base-url or add it to base-url-aliases, and restart")
	}
}

func (e *exam) checkKeepalive() {
	plain, longest := e.Settings.KeepaliveInterval, max(e.Settings.KeepaliveInterval, e.Settings.WebSocketKeepaliveInterval)
	switch {
	case plain >= config.AndroidReadTimeout:
		e.note(aboutKeepalive, Fault, "keepalive-interval is %s, but Android gives up on a JSON stream after 77s of silence", plain).
			cure("set keepalive-interval: 45s; to spare batteries, raise websocket-keepalive-interval instead")
	case longest >= nginxReadTimeout && (e.proxied || e.Settings.Proxy.Behind):
		e.note(aboutKeepalive, Warning, "a stream can be silent for %s, and many proxies cut one after 60s", longest).
			cure("make the proxy's timeout longer than that (nginx: proxy_read_timeout), or shorten the keepalive")
	default:
		e.note(aboutKeepalive, Passed, "every %s", plain)
	}
}

func (e *exam) checkAccess() {
	if e.server == nil {
		return
	}
	who, openReading := "anyone", Fault
	if e.server.PrivateReading || e.proxyRefuses {
		who, openReading = "anyone inside the private network", Warning
	}
	if !e.server.HasAccounts {
		e.note(aboutAccess, openReading, "there is no access control, so %s can read any topic whose name they know", who).
			cure("set auth-file and auth-default-access: deny-all, and add the rules in docs/matrix.md")
		return
	}
	if e.server.Figures.WebPushForbidden {
		e.note(aboutAccess, Warning, "within the last hour, Web Push to an endpoint was refused with 403, after which senders delete their subscription").
			cure("see which rule decides with tacet access explain everyone ENDPOINT, check public-access, and have the apps register again")
	}
	for _, endpoints := range e.server.Rules {
		pattern := string(endpoints.Pattern)
		const writeOnly = "tacet access everyone '%s' write-only"
		if !endpoints.Anonymous.Allows(acl.Write) {
			e.note(aboutAccess, Fault, "a homeserver has no login, and so may not push to %s; Web Push senders get 403, and delete their subscriptions", pattern).
				cure(writeOnly, pattern)
		}
		if endpoints.Anonymous.Allows(acl.Read) {
			e.note(aboutAccess, openReading, "%s can read %s with no login", who, pattern).cure(writeOnly, pattern)
		}
		if !endpoints.HasReader {
			e.note(aboutAccess, Warning, "no account may read %s, so no phone can subscribe", pattern).
				cure("tacet device invite NAME, or tacet access USER '%s' read-only", pattern)
		}
	}
	verdict := "homeservers may push, and reading endpoints needs a login"
	if named := e.checkOpenTopics(who); named > 0 {
		verdict += fmt.Sprintf("; topics that a rule opens to everyone by name: %d", named)
	}
	e.passUnlessNoted(aboutAccess, verdict)
}

// checkOpenTopics warns of what opens many topics at once. A topic that is opened by
// its name is meant to be public, and is only counted.
func (e *exam) checkOpenTopics(who string) (named int) {
	for _, open := range e.server.Open {
		isEndpoints := func(a admin.EndpointAccess) bool { return a.Pattern == open.Pattern }
		switch {
		case open.RuleOf == "":
			e.note(aboutAccess, Warning, "%s can read the topics that have no rule", who).cure("set auth-default-access: deny-all")
		case slices.ContainsFunc(e.server.Rules, isEndpoints): // named already
		case strings.Contains(string(open.Pattern), "*"):
			e.note(aboutAccess, Warning, "a rule lets %s read the topics that match %s with no login", who, open.Pattern).
				cure("unless they are meant to be public, take it out of auth-access, or run tacet access --reset everyone '%s'", open.Pattern)
		default:
			named++
		}
	}
	return named
}

func (e *exam) checkCache() {
	if e.server == nil || e.server.SizeLimit == 0 {
		return
	}
	const text, cure = "messages take %d%% of cache-size-limit", "raise cache-size-limit or shorten cache-duration; at the limit, new messages are refused"
	percent := 100 * e.server.StoredBytes / e.server.SizeLimit
	switch {
	case percent >= 99:
		e.note(aboutCache, Fault, text, percent).cure(cure)
	case percent >= 90:
		e.note(aboutCache, Warning, text, percent).cure(cure)
	}
	for _, room := range []broker.Room{broker.RoomStore, broker.RoomSender, broker.RoomEndpoint, broker.RoomUnread} {
		if !slices.Contains(e.server.Figures.FullRooms, string(room)) {
			continue
		}
		severity := Warning // it may be a flood that was kept in its place
		if room == broker.RoomStore {
			severity = Fault
		}
		e.note(aboutCache, severity, "within the last hour, messages were refused because %s was full", roomNames[room]).
			cure("if their sender is honest, raise cache-size-limit or shorten cache-duration; docs/limits.md has the shares")
	}
	e.passUnlessNoted(aboutCache, fmt.Sprintf(text, percent))
}

var roomNames = map[broker.Room]string{
	broker.RoomStore:    "the store",
	broker.RoomSender:   "their sender's share of the store",
	broker.RoomEndpoint: "their endpoint's share of the store",
	broker.RoomUnread:   "the share of the store for endpoints that were never read",
}
