package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var soakFor = flag.Duration("soak", 0, "how long TestFaultSoak runs, such as 20m; without it only delivery is checked")

const (
	soakSamples = 120
	soakBrief   = 2 * time.Second

	// An endpoint that was read is remembered for 90 days, so it may cost this much for good.
	bytesPerEndpoint = 100
)

// A level is something that must stop growing. Its median over the last quarter
// of the soak may pass that over the second by a twentieth, plus the slack.
type level struct {
	name    string
	read    func() float64
	slack   float64
	samples []float64
}

func (l *level) quarter(n int) float64 {
	size := len(l.samples) / 4
	return slices.Sorted(slices.Values(l.samples[(n-1)*size : n*size]))[size/2]
}

func (l *level) grows() bool { return l.quarter(4) > l.quarter(2)*1.05+l.slack }

func TestSoakTellsALeakFromNoise(t *testing.T) {
	t.Parallel()
	var steady, leaking level
	for i := range soakSamples {
		noisy := float64(min(i, 10)*100 + i%7*50)
		steady.samples, leaking.samples = append(steady.samples, noisy), append(leaking.samples, noisy+float64(2*i))
	}
	if steady.grows() || !leaking.grows() {
		t.Errorf("the steady level grows: %t; the leaking one: %t", steady.grows(), leaking.grows())
	}
}

func TestFaultSoak(t *testing.T) {
	t.Parallel()
	s := startLoadedServer(t,
		"NTFY_CACHE_DURATION=1m", "NTFY_MANAGER_INTERVAL=5s", "NTFY_KEEPALIVE_INTERVAL=5s",
		"NTFY_ATTACHMENT_CACHE_DIR=uploads", "NTFY_ATTACHMENT_EXPIRY_DURATION=1m",
		"NTFY_UNIFIEDPUSH_OWNERSHIP=true", "TACET_UNIFIEDPUSH_RETENTION=2m",
	)
	honest := s.startBystanders(10, 100*time.Millisecond)
	ctx, stop := context.WithTimeout(t.Context(), cmp.Or(*soakFor, soakBrief))
	c := churn{loadedServer: s, ctx: ctx}
	defer c.running.Wait()
	defer stop()
	const endpointPace = 500 * time.Millisecond
	c.repeat("new endpoints", endpointPace, c.newEndpoint)
	c.repeat("pushes that nobody reads", 200*time.Millisecond, c.strayPush)
	c.repeat("messages and polls", 100*time.Millisecond, c.message)
	c.repeat("uploads and downloads", time.Second, c.upload)
	c.repeat("tokens made and revoked", 250*time.Millisecond, c.token) // fast enough to fill the audit trail in the first quarter
	c.repeat("phones that vanish", 250*time.Millisecond, c.vanish)

	if *soakFor > 0 {
		gauge := func(name string) func() float64 { return func() float64 { return s.gauge(name) } }
		remembered := bytesPerEndpoint * float64(*soakFor/2/endpointPace)
		expectLevelling(ctx, t, []*level{
			{name: "live memory", read: s.liveMemory, slack: 2 * remembered},
			{name: "resident memory", read: gauge("process_resident_memory_bytes"), slack: 2 << 20},
			{name: "goroutines", read: gauge("go_goroutines"), slack: 5},
			{name: "descriptors", read: gauge("process_open_fds"), slack: 5},
			{name: "databases", read: func() float64 { return s.diskUse("*.db") }, slack: 2 * remembered},
			{name: "all files", read: func() float64 { return s.diskUse("*") }, slack: 1 << 20},
		})
		t.Logf("the server used %.0f s of processor time", s.gauge("process_cpu_seconds_total"))
	}
	c.running.Wait()
	honest.finish()
}

func expectLevelling(ctx context.Context, t *testing.T, levels []*level) {
	for tick := time.Tick(*soakFor / soakSamples); ctx.Err() == nil && !t.Failed(); <-tick {
		for _, l := range levels {
			l.samples = append(l.samples, l.read())
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	for _, l := range levels {
		t.Logf("%s by quarter: %.0f, %.0f, %.0f, %.0f", l.name, l.quarter(1), l.quarter(2), l.quarter(3), l.quarter(4))
		if l.grows() || l.quarter(4) == 0 {
			t.Errorf("%s did not level off: %.0f", l.name, l.samples)
		}
	}
}

// A churn is everyday traffic from many addresses, all of which must succeed.
type churn struct {
	loadedServer
	ctx     context.Context
	running sync.WaitGroup
}

func (c *churn) repeat(what string, pace time.Duration, step func() error) {
	c.running.Go(func() {
		n := 0
		for tick := time.Tick(pace); c.ctx.Err() == nil; <-tick {
			if err := step(); err != nil {
				c.t.Errorf("%s: %v", what, err)
				return
			}
			n++
		}
		c.t.Logf("%d %s", n, what)
	})
}

func fromAnywhere(header http.Header) http.Header {
	header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", rand.N(250)))
	return header
}

func (c *churn) call(method, url, body string, header http.Header) ([]byte, error) {
	reply, err := c.client.do(method, url, fromAnywhere(header), strings.NewReader(body))
	if err == nil && reply.status != http.StatusOK {
		err = fmt.Errorf("%s: status %d: %s", method, reply.status, reply.body)
	}
	return reply.body, err
}

func (c *churn) newEndpoint() error {
	name := newEndpointTopic()
	if _, err := c.call(http.MethodPost, c.endpoint(name), "held", http.Header{}); err != nil {
		return err
	}
	got, err := c.call(http.MethodGet, c.baseURL+"/"+name+"/raw?poll=1", "", bystander.header())
	if err == nil && string(got) != "held\n" {
		err = fmt.Errorf("the first read gave %q", got)
	}
	return err
}

func (c *churn) strayPush() error {
	_, err := c.call(http.MethodPost, c.endpoint(newEndpointTopic()), strings.Repeat("x", rand.N(4000)), http.Header{})
	return err
}

func (c *churn) anyTopic() string { return fmt.Sprint("/open", rand.N(50)) }

func (c *churn) message() error {
	header := http.Header{"X-Sequence-Id": {fmt.Sprint("s", rand.N(20))}}
	if rand.N(10) == 0 {
		header.Set("Delay", "15s")
	}
	_, err := c.call(http.MethodPost, c.baseURL+c.anyTopic(), strings.Repeat("x", rand.N(2000)), header)
	_, pollErr := c.call(http.MethodGet, c.baseURL+c.anyTopic()+"/json?poll=1", "", http.Header{})
	return cmp.Or(err, pollErr)
}

func (c *churn) upload() error {
	content := strings.Repeat("x", 100_000)
	answer, err := c.call(http.MethodPut, c.baseURL+c.anyTopic(), content, http.Header{"Filename": {"a.txt"}})
	var message struct{ Attachment struct{ URL string } }
	if err := cmp.Or(err, json.Unmarshal(answer, &message)); err != nil {
		return err
	}
	got, err := c.call(http.MethodGet, message.Attachment.URL, "", http.Header{})
	if err == nil && string(got) != content {
		err = fmt.Errorf("%d other bytes came back", len(got))
	}
	return err
}

// token makes a token, opens a stream with it, and expects revocation to end that stream.
func (c *churn) token() error {
	answer, err := c.call(http.MethodPost, c.baseURL+"/v1/account/token", "{}", bystander.header())
	var made struct{ Token string }
	if err := cmp.Or(err, json.Unmarshal(answer, &made)); err != nil {
		return err
	}
	bearer := http.Header{"Authorization": {"Bearer " + made.Token}}
	socket, err := c.dial(c.t.Context(), "/upRevoked/ws", bearer)
	if err != nil {
		return err
	}
	defer socket.Close()
	if _, err := c.call(http.MethodDelete, c.baseURL+"/v1/account/token", "", bearer); err != nil {
		return err
	}
	timeout := time.AfterFunc(patience, func() { socket.Close() })
	for err == nil {
		_, _, err = socket.ReadMessage() // answers pings, so only the revocation can end it
	}
	if !timeout.Stop() {
		return fmt.Errorf("a stream outlived its token by %s", patience)
	}
	return nil
}

// vanish leaves a socket open that answers no ping, until the server gives it up.
func (c *churn) vanish() error {
	socket, err := c.dial(c.t.Context(), c.anyTopic()+"/ws", fromAnywhere(http.Header{}))
	if err != nil {
		return err
	}
	c.running.Go(func() {
		defer socket.Close()
		defer context.AfterFunc(c.ctx, func() { socket.Close() })()
		_, _ = io.Copy(io.Discard, socket.NetConn())
	})
	return nil
}
