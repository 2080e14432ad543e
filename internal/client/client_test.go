package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A script is a server that gives its answers in turn, and then refuses for good.
type script struct {
	*Client
	target Target
	pauses []time.Duration

	mu     sync.Mutex
	sinces []string
}

func newScript(t *testing.T, answers ...http.HandlerFunc) *script {
	t.Helper()
	s := &script{Client: New(slog.New(slog.DiscardHandler))}
	s.pause = func(_ context.Context, length time.Duration) { s.pauses = append(s.pauses, length) }
	answers = append(answers, refuse(http.StatusForbidden, `{"code":40301,"error":"forbidden\u001b"}`))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		answer := answers[min(len(s.sinces), len(answers)-1)]
		s.sinces = append(s.sinces, r.URL.Query().Get("since"))
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	var err error
	s.target.Host, err = ParseHost(server.URL + "/news")
	must.Succeed(t, err)
	return s
}

// follow subscribes to the end, and returns the IDs delivered and each request's since.
func (s *script) follow(t *testing.T, since string) (ids, sinces string) {
	t.Helper()
	err := s.Subscribe(t.Context(), Query{Target: s.target, Since: since}, func(e *Event) error {
		ids += e.ID
		return nil
	})
	expect(t, fmt.Sprint(err), s.target.String()+" answered 40301: forbidden ")
	s.mu.Lock()
	defer s.mu.Unlock()
	return ids, strings.Join(s.sinces, ",")
}

func refuse(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func stream(lines ...string) http.HandlerFunc {
	return refuse(http.StatusOK, strings.Join(lines, "\n"))
}

func event(kind, id string, at int) string {
	return fmt.Sprintf(`{"event":%q,"id":%q,"time":%d}`, kind, id, at)
}

func stored(id string, at int) string {
	return fmt.Sprintf(`{"event":"message","id":%q,"time":%d,"expires":9999}`, id, at)
}

func TestSubscribeResumes(t *testing.T) {
	open := func(at int) string { return event("open", fmt.Sprint("open", at), at) }
	for name, c := range map[string]struct {
		since       string
		streams     [][]string
		ids, sinces string
	}{
		"from the last stored message": {"", [][]string{
			{open(100), stored("a", 101), event("message", "b", 101), event("keepalive", "k", 145)},
			{open(200), stored("c", 150), `{"event":"message","id":"d","ti`},
			{open(300), stored("d", 151)},
		}, "abcd", ",a,c,d"},
		"when the server replays everything": {"", [][]string{
			{open(100)},
			{open(200), stored("x", 99)},
			{open(300), stored("a", 250)},
			{open(400), stored("x", 99), stored("a", 250), stored("b", 250)},
		}, "ab", ",open100,x,a,b"},
		"with a held push":           {"", [][]string{{open(100), stored("a", 50)}}, "a", ",a"},
		"with the clock put back":    {"", [][]string{{open(100)}, {open(40), stored("a", 41)}}, "a", ",open100,a"},
		"from where a duration fell": {"1m", [][]string{{open(100)}, {open(900), stored("a", 50)}}, "a", "1m,40,a"},
		"not from the future":        {"all", [][]string{{open(100), stored("a", 90), stored("b", 900)}}, "ab", "all,a"},
	} {
		t.Run(name, func(t *testing.T) {
			var answers []http.HandlerFunc
			for _, lines := range c.streams {
				answers = append(answers, stream(lines...))
			}
			ids, sinces := newScript(t, answers...).follow(t, c.since)
			expect(t, ids, c.ids)
			expect(t, sinces, c.sinces)
		})
	}
}

func TestSubscribeBacksOff(t *testing.T) {
	answers := slices.Repeat([]http.HandlerFunc{refuse(http.StatusBadGateway, "<html>")}, 9)
	s := newScript(t, append(answers, stream(stored("a", 0)), refuse(http.StatusTooManyRequests, "", "Retry-After", "600"))...)
	s.follow(t, "")
	for i, seconds := range []float64{0.5, 1, 2, 4, 8, 16, 32, 60, 60, 0.5} {
		if got := s.pauses[i].Seconds(); got < seconds/2 || got > seconds {
			t.Errorf("pause %d was %vs, want from half of %vs to all of it", i, got, seconds)
		}
	}
	expect(t, s.pauses[10], 10*time.Minute)
}

func TestSubscribeLeavesASilentServer(t *testing.T) {
	s := newScript(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, stored("a", 0))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	s.silence = time.Second
	_, sinces := s.follow(t, "")
	expect(t, sinces, ",a")
}

func TestSubscribeEndsWhenDeliveryFails(t *testing.T) {
	s := newScript(t, stream(stored("a", 0)))
	err := s.Subscribe(t.Context(), Query{Target: s.target}, func(*Event) error { return io.ErrClosedPipe })
	expect(t, err, io.ErrClosedPipe)
}

func TestCursorRemembersOnlySoMuch(t *testing.T) {
	c := newCursor("")
	for i := range remembered + 10 {
		c.remember(fmt.Sprint(i))
	}
	expect(t, len(c.seen), remembered)
	expect(t, c.remember("10"), false)
}

func TestPublish(t *testing.T) {
	title := strings.Repeat("Grüße 🎉\r\n", 20)
	s := newScript(t,
		func(w http.ResponseWriter, r *http.Request) {
			got, _ := new(mime.WordDecoder).DecodeHeader(r.Header.Get("X-Title"))
			expect(t, got, title)
			_, _ = io.Copy(w, r.Body)
		},
		refuse(http.StatusTemporaryRedirect, "", "Location", "/elsewhere"),
		stream("<html>"),
	)
	publish := func() ([]byte, error) {
		return s.Publish(t.Context(), s.target, map[string]string{"title": title}, strings.NewReader("{}\n"))
	}
	reply, err := publish()
	must.Succeed(t, err)
	expect(t, string(reply), "{}")
	_, err = publish()
	expect(t, fmt.Sprint(err), s.target.String()+" answered 307: Temporary Redirect; redirects are not followed, so give the server's own URL")
	_, err = publish()
	expect(t, errors.Is(err, errNotBroker), true)
}
