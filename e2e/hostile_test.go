package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

var fullFloods = flag.Bool("floods", false, "run the floods at full size, and wait for the server's timeouts")

// The bounds that docs/limits.md states, and what the server needs besides.
const (
	waitingMemory = 256 << 20
	ownMemory     = 32 << 20
	logOnDisk     = 8 << 20
)

func floodSize(brief, full int) int {
	if *fullFloods {
		return full
	}
	return brief
}

func startFloodScene(t *testing.T, settings ...string) (loadedServer, *bystanders) {
	if !*fullFloods {
		t.Parallel()
	}
	s := startLoadedServer(t, settings...)
	return s, s.startBystanders(3, 50*time.Millisecond)
}

func (s loadedServer) expectAtMost(what string, got, bound float64) {
	s.t.Helper()
	if s.t.Logf("%s: %.1f MiB of %.1f", what, got/(1<<20), bound/(1<<20)); got > bound {
		s.t.Errorf("%s is past its bound", what)
	}
}

// begin connects and sends a text, unless the server closes the connection first.
func (s loadedServer) begin(text string) net.Conn {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.baseURL, "http://"))
	must.Succeed(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	_, _ = io.WriteString(conn, text)
	return conn
}

func (s loadedServer) awaitStreamsEnded(reason string, n int) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * patience); s.gauge(`tacet_streams_ended_total{reason="`+reason+`"}`) < float64(n); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("fewer than %d streams have ended as %s", n, reason)
		}
	}
}

func TestFaultClientsThatNeverReadOrVanish(t *testing.T) {
	s, honest := startFloodScene(t, "NTFY_MESSAGE_SIZE_LIMIT=256K", "NTFY_KEEPALIVE_INTERVAL=5s")
	clients := floodSize(5, 200)
	for i := range clients {
		header := fromAnywhere(http.Header{})
		deaf := s.begin("GET /openDeaf/json HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: " + header.Get("X-Forwarded-For") + "\r\n\r\n")
		_, err := deaf.Read(make([]byte, 1))
		must.Succeed(t, err)
		vanished, err := s.dial(t.Context(), fmt.Sprint("/open", i, "/ws"), header)
		must.Succeed(t, err)
		defer vanished.Close()
	}
	// In full, this is far more than the server's bound and the kernel's buffers.
	for range floodSize(24, 400) {
		s.request(http.MethodPost, "/openDeaf", strings.Repeat("x", 250_000), "Cache: no", "X-Forwarded-For: "+fromAnywhere(http.Header{}).Get("X-Forwarded-For"))
	}
	honest.awaitPushes()
	s.expectAtMost("memory", s.liveMemory(), ownMemory+float64(clients)*(1<<20))
	if *fullFloods {
		s.awaitStreamsEnded("slow_reader", clients)
		s.awaitStreamsEnded("no_pong", clients)
		s.expectAtMost("memory afterwards", s.liveMemory(), ownMemory)
	}
	honest.finish()
}

func TestFaultClientsThatSendAByteASecond(t *testing.T) {
	s, honest := startFloodScene(t)
	var open atomic.Int64
	var dripping sync.WaitGroup
	t.Cleanup(dripping.Wait)
	for range floodSize(20, 200) {
		for _, start := range []string{
			"GET /open/json HTTP/1.1\r\nHost: ",
			"POST /_matrix/push/v1/notify HTTP/1.1\r\nHost: a\r\nContent-Length: 9999\r\n\r\n",
		} {
			conn := s.begin(start)
			open.Add(1)
			dripping.Go(func() {
				defer open.Add(-1)
				for _, err := conn.Write([]byte("x")); err == nil; _, err = conn.Write([]byte("x")) {
					time.Sleep(time.Second)
				}
			})
		}
	}
	honest.awaitPushes()
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	for deadline := time.Now().Add(90*time.Second + patience); *fullFloods && open.Load() > 0; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("%d connections have outlived their timeouts", open.Load())
		}
	}
	honest.finish()
}

func TestFaultCrowdOfUnfinishedRequests(t *testing.T) {
	var tinyHeaders strings.Builder
	for i := 0; tinyHeaders.Len() < 60_000; i++ {
		fmt.Fprintf(&tinyHeaders, "%x:\n", i)
	}
	for name, crowd := range map[string]struct {
		size int
		text string
	}{
		"long headers": {floodSize(250, 6000), "GET / HTTP/1.1\r\nHost: " + strings.Repeat("a", 60_000)},
		"tiny headers": {floodSize(0, 1000), "GET / HTTP/1.1\r\n" + tinyHeaders.String()},
		"bodies":       {floodSize(0, 1000), "POST /_matrix/push/v1/notify HTTP/1.1\r\nHost: a\r\nContent-Length: 500001\r\n\r\n" + strings.Repeat("x", 500_000)},
		"silence":      {floodSize(0, 15_000), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if crowd.size == 0 {
				t.Skip("only with -floods")
			}
			s, honest := startFloodScene(t)
			for range crowd.size {
				s.begin(crowd.text)
			}
			s.awaitLog("too many are open")
			honest.awaitPushes()
			s.expectAtMost("memory", s.liveMemory(), waitingMemory+ownMemory)
			t.Logf("%.0f descriptors for %d connections", s.gauge("process_open_fds"), crowd.size)
			honest.finish()
		})
	}
}

// flood sends from a few goroutines while the bystanders carry on. It counts the answers by their
// error's code, or else their status.
func (b *bystanders) flood(method string, requests int, next func(i int) (url string, header http.Header, body string)) map[int]int {
	t := b.server.t
	sender := client{&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}, Timeout: 2 * patience}}
	defer sender.http.CloseIdleConnections()
	codes := make(map[int]int)
	var mu sync.Mutex
	var sent atomic.Int64
	var sending sync.WaitGroup
	defer sending.Wait()
	for range 8 {
		sending.Go(func() {
			for i := int(sent.Add(1)); i <= requests; i = int(sent.Add(1)) {
				url, header, body := next(i)
				reply, err := sender.do(method, url, header, strings.NewReader(body))
				answer := struct{ Code int }{reply.status}
				if err != nil || len(reply.body) > 0 && json.Unmarshal(reply.body, &answer) != nil {
					t.Errorf("the flood got %q and error %v", reply.body, err)
					return
				}
				mu.Lock()
				codes[answer.Code]++
				mu.Unlock()
			}
		})
	}
	b.awaitPushes()
	sending.Wait()
	b.awaitPushes()
	t.Logf("answers by code: %v", codes)
	return codes
}

func TestFaultFloodOfWrongPasswords(t *testing.T) {
	s, honest := startFloodScene(t)
	requests, addresses, start := floodSize(200, 50_000), floodSize(1, 3), time.Now()
	codes := honest.flood(http.MethodPost, requests, func(i int) (string, http.Header, string) {
		guess := fmt.Sprint("guess", i)
		if i%addresses == 0 { // from the bystanders' own address
			return s.baseURL + "/open", account{"neighbour", guess}.header(), ""
		}
		header := account{bystander.name, guess}.header()
		header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", i%addresses))
		return s.baseURL + "/open", header, ""
	})
	if allowed := addresses * (30 + int(time.Since(start).Minutes())); codes[40101] > allowed || codes[40101]+codes[42909] != requests {
		t.Errorf("want at most %d guesses to be judged, and the rest refused", allowed)
	}
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}

func TestFaultFloodOfPushesToRandomEndpoints(t *testing.T) {
	room, requests := floodSize(1<<20, 64<<20), floodSize(400, 50_000)
	s, honest := startFloodScene(t, fmt.Sprint("NTFY_CACHE_SIZE_LIMIT=", room))
	push := strings.Repeat("x", 4000)
	codes := honest.flood(http.MethodPost, requests, func(i int) (string, http.Header, string) {
		header := http.Header{}
		if i%2 == 0 { // the others share the honest sender's address
			fromAnywhere(header)
		}
		return s.endpoint(newEndpointTopic()), header, push
	})
	if codes[http.StatusOK] == 0 || codes[42993] == 0 || codes[http.StatusOK]+codes[42991]+codes[42993] != requests {
		t.Error("want some pushes to be held, and the rest refused for their budgets")
	}
	s.expectAtMost("held pushes", float64(codes[http.StatusOK]*len(push)), float64(room/2))
	s.expectAtMost("disk", s.diskUse("cache.db*"), float64(room+logOnDisk))
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}
