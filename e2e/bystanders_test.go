package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

var bystander = account{"bystander", "an honest password"}

// A loadedServer has the README's rules, files on disk and its budgets in force. It
// is behind a proxy, so that a test can speak from many addresses.
type loadedServer struct {
	*installation
	metricsURL, profileURL string
}

func startLoadedServer(t *testing.T, settings ...string) loadedServer {
	t.Helper()
	in, metrics, profile := newInstallation(t), freeAddress(t), freeAddress(t)
	in.setenv(
		"NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db", "NTFY_AUTH_DEFAULT_ACCESS=deny-all",
		"NTFY_AUTH_USERS="+bystander.name+":"+passwordHash(t, bystander)+":user",
		"NTFY_AUTH_ACCESS=*:up*:write-only,*:open*:read-write,"+bystander.name+":up*:read-only",
		"NTFY_BEHIND_PROXY=true", "NTFY_METRICS_LISTEN_HTTP="+metrics, "NTFY_PROFILE_LISTEN_HTTP="+profile,
		"NTFY_UNIFIEDPUSH_PUSH_LIMIT_REPLENISH=10ms", // the bystanders' endpoint is busier than a real one
	)
	in.setenv(settings...)
	in.start()
	return loadedServer{in, "http://" + metrics + "/metrics", "http://" + profile + "/debug/pprof/"}
}

// gauge returns a metric, which is 0 until it first appears.
func (s loadedServer) gauge(name string) float64 {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(s.client.expectGet(s.t, s.metricsURL, http.StatusOK))
	if found == nil {
		return 0
	}
	value, err := strconv.ParseFloat(found[1], 64)
	must.Succeed(s.t, err)
	return value
}

var profiledMemory = regexp.MustCompile(`(?m)^# (?:HeapAlloc|Stack) = (\d+)`)

// liveMemory returns the bytes of heap and stacks that survive a collection. The
// metrics would add the garbage of writing the profile, which grows with its age.
func (s loadedServer) liveMemory() (bytes float64) {
	s.t.Helper()
	parts := profiledMemory.FindAllStringSubmatch(s.client.expectGet(s.t, s.profileURL+"heap?gc=1&debug=1", http.StatusOK), -1)
	if len(parts) != 2 {
		s.t.Fatalf("the profile gives the memory as %q", parts)
	}
	for _, part := range parts {
		n, _ := strconv.ParseFloat(part[1], 64)
		bytes += n
	}
	return bytes
}

// diskUse adds up the files whose names match a pattern.
func (s loadedServer) diskUse(pattern string) (bytes float64) {
	_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, _ error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches && entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil { // or it has just expired
				bytes += float64(info.Size())
			}
		}
		return nil
	})
	return bytes
}

// dial opens a WebSocket, and may be called from any goroutine.
func (s loadedServer) dial(ctx context.Context, path string, header http.Header) (*websocket.Conn, error) {
	dialer := websocket.Dialer{HandshakeTimeout: patience}
	socket, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(s.baseURL, "http")+path, header)
	if response != nil {
		response.Body.Close()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, response.Status)
		}
	}
	return socket, err
}

// Bystanders are a sender and some phones that come and go, all at the proxy's
// own address. Whatever else happens, none of them may ever be refused.
type bystanders struct {
	*ledger
	server   loadedServer
	endpoint string

	stopSending      context.CancelFunc
	sending, reading sync.WaitGroup
}

const bystandingSender = "sender"

func (s loadedServer) startBystanders(phones int, pace time.Duration) *bystanders {
	t := s.t
	b := &bystanders{ledger: newLedger(), server: s, endpoint: newEndpointTopic()}
	s.connectPhone(bystander, b.endpoint, "none").disconnect() // the first read reorders held pushes
	var ctx context.Context
	ctx, b.stopSending = context.WithCancel(t.Context())
	t.Cleanup(func() { b.sending.Wait(); b.reading.Wait() })
	b.sending.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			message := fmt.Sprint("entry-", n)
			if err := s.tryPush(b.endpoint, message); err != nil {
				t.Errorf("an honest sender was refused: %v", err)
				return
			}
			b.accept(bystandingSender, message)
			time.Sleep(pace)
		}
	})
	for i := range phones {
		name := fmt.Sprint("phone", i)
		b.receive(name)
		b.reading.Go(func() {
			cursor, err := "all", error(nil)
			for ; err == nil; time.Sleep(rand.N(5 * pace)) {
				cursor, err = b.listen(name, cursor)
			}
			if t.Context().Err() == nil {
				t.Errorf("an honest phone was refused or cut off: %v", err)
			}
		})
	}
	b.awaitPushes()
	return b
}

// listen follows the endpoint for a few pushes, and returns where to resume.
func (b *bystanders) listen(phone, cursor string) (string, error) {
	t := b.server.t
	socket, err := b.server.dial(t.Context(), "/"+b.endpoint+"/ws?since="+cursor, bystander.header())
	if err == nil {
		defer socket.Close()
		defer context.AfterFunc(t.Context(), func() { socket.Close() })()
	}
	for left := 1 + rand.N(20); left > 0 && err == nil; {
		var e event
		if err = socket.ReadJSON(&e); err == nil && e.Kind == "message" {
			b.receive(phone, e.Message)
			cursor, left = e.ID, left-1
		}
	}
	return cursor, err
}

// awaitPushes waits until every phone has had a push that is not yet sent.
func (b *bystanders) awaitPushes() {
	b.server.t.Helper()
	next := fmt.Sprint("entry-", b.acceptedFrom(bystandingSender)+1)
	b.server.server.await("honest phones to get "+next, func() bool { return b.allHave(next) })
}

// finish lets the phones catch up, and reports every fault.
func (b *bystanders) finish() {
	t := b.server.t
	t.Helper()
	b.stopSending()
	b.sending.Wait()
	b.server.push(b.endpoint, "entry-last")
	b.server.server.await("the phones to catch up", func() bool { return b.allHave("entry-last") })
	if faults := b.faults(); len(faults) > 0 {
		t.Errorf("%d faults, among them:\n%s", len(faults), strings.Join(faults[:min(len(faults), 10)], "\n"))
	}
	t.Logf("%d honest pushes were checked", b.acceptedFrom(bystandingSender))
}
