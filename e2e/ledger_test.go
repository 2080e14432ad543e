package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A ledger checks the central promise: every accepted message reaches every reader
// once, and all of them in one order.
type ledger struct {
	mu       sync.Mutex
	accepted map[string][]string // by publisher, in the order of the answers
	received map[string][]string // by reader
}

func newLedger() *ledger {
	return &ledger{accepted: make(map[string][]string), received: make(map[string][]string)}
}

func (l *ledger) accept(publisher, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.accepted[publisher] = append(l.accepted[publisher], message)
}

func (l *ledger) receive(reader string, messages ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.received[reader] = append(l.received[reader], messages...)
}

// acceptedFrom counts a publisher's accepted messages.
func (l *ledger) acceptedFrom(publisher string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.accepted[publisher])
}

// allHave reports whether every reader has had a message.
func (l *ledger) allHave(message string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, got := range l.received {
		if !slices.Contains(got, message) {
			return false
		}
	}
	return true
}

// faults lists the broken promises. A message that was not accepted may arrive,
// but then also once, and for all.
func (l *ledger) faults() (faults []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var order []string
	for reader, got := range l.received {
		if order == nil {
			order = got
		} else if !slices.Equal(got, order) {
			faults = append(faults, "the readers disagree on the order")
		}
		places := make(map[string]int)
		for i, message := range got {
			if _, repeated := places[message]; repeated {
				faults = append(faults, fmt.Sprintf("%s got %s twice", reader, message))
			}
			places[message] = i
		}
		for _, sent := range l.accepted {
			previous := -1
			for _, message := range sent {
				if place, arrived := places[message]; !arrived {
					faults = append(faults, fmt.Sprintf("%s missed %s", reader, message))
				} else if place < previous {
					faults = append(faults, fmt.Sprintf("%s got %s early", reader, message))
				} else {
					previous = place
				}
			}
		}
	}
	return faults
}

func TestLedgerFindsEachFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ one, other, fault string }{
		{"a x b", "a x b", ""},
		{"a", "a", "missed b"},
		{"a b b", "a b b", "got b twice"},
		{"a b x x", "a b x x", "got x twice"},
		{"b a", "b a", "got b early"},
		{"a x b", "a b x", "disagree"},
	} {
		l := newLedger()
		l.accept("publisher", "a")
		l.accept("publisher", "b")
		l.receive("one", strings.Fields(c.one)...)
		l.receive("other", strings.Fields(c.other)...)
		if got := strings.Join(l.faults(), "; "); !strings.Contains(got, c.fault) || c.fault == "" && got != "" {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

const (
	ledgerTopic    = "ledger"
	ledgerEndpoint = "upLedger"
	ledgerPace     = 10 * time.Millisecond
)

var ledgerMessage = regexp.MustCompile(`entry-[\w-]+`)

// A ledgerLoad keeps a ledger of traffic to servers that act as one, whatever
// befalls them. They must let anyone read and write, without limits.
type ledgerLoad struct {
	*ledger
	t          *testing.T
	servers    []string // their URLs
	client     client
	publishers []string

	stopPublishing      context.CancelFunc
	publishing, reading sync.WaitGroup
}

// startLedgerLoad gives each server a publisher that never tries again, a homeserver
// that does so on any server, and a reader that resumes on any.
func startLedgerLoad(t *testing.T, baseURL string, servers ...string) *ledgerLoad {
	l := &ledgerLoad{ledger: newLedger(), t: t, servers: servers, client: newClient(nil)}
	l.client.http.Timeout = 3 * time.Second // a frozen server never answers
	// The first read of an endpoint reorders what was held for it, so it comes first.
	newClient(nil).expectGet(t, servers[0]+"/"+ledgerEndpoint+"/json?poll=1", http.StatusOK)
	var ctx context.Context
	ctx, l.stopPublishing = context.WithCancel(t.Context())
	t.Cleanup(func() { l.publishing.Wait(); l.reading.Wait() })
	for i, server := range servers {
		l.publish(ctx, fmt.Sprint("script", i), func(message string) bool { return l.post(server+"/"+ledgerTopic, message) })
		l.publish(ctx, fmt.Sprint("homeserver", i), func(message string) bool {
			notification := fmt.Sprintf(`{"notification":{"event_id":"$%s","devices":[{"app_id":"app","pushkey":"%s/%s?up=1"}]}}`, message, baseURL, ledgerEndpoint)
			// Each is sent until it has been accepted twice, as if the first answer were lost.
			for answers := 0; ctx.Err() == nil; time.Sleep(ledgerPace) {
				if l.post(l.anyServer()+"/_matrix/push/v1/notify", notification) {
					if answers++; answers == 2 {
						return true
					}
				}
			}
			return false
		})
		reader := fmt.Sprint("reader", i)
		l.receive(reader)
		l.reading.Go(func() {
			for cursor, server := "all", server; t.Context().Err() == nil; time.Sleep(ledgerPace) {
				cursor, server = l.read(reader, server, cursor), l.anyServer()
			}
		})
	}
	return l
}

func (l *ledgerLoad) anyServer() string { return l.servers[rand.N(len(l.servers))] }

func (l *ledgerLoad) post(url, body string) bool {
	reply, err := l.client.do(http.MethodPost, url, http.Header{}, strings.NewReader(body))
	if err == nil && reply.status != http.StatusOK && reply.status != http.StatusServiceUnavailable {
		l.t.Errorf("a publisher got status %d: %s", reply.status, reply.body)
	}
	return err == nil && reply.status == http.StatusOK
}

func (l *ledgerLoad) publish(ctx context.Context, publisher string, send func(message string) (accepted bool)) {
	l.publishers = append(l.publishers, publisher)
	l.publishing.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			if message := fmt.Sprint("entry-", publisher, "-", n); send(message) {
				l.accept(publisher, message)
			}
			time.Sleep(ledgerPace)
		}
	})
}

// read follows a stream for a few events, and returns where to resume.
func (l *ledgerLoad) read(reader, server, cursor string) string {
	ctx, cancel := context.WithTimeout(l.t.Context(), 5*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server+"/"+ledgerTopic+","+ledgerEndpoint+"/json?since="+cursor, nil)
	response, err := l.client.http.Transport.RoundTrip(request)
	if err != nil {
		return cursor
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for left := 1 + rand.N(100); left > 0 && lines.Scan(); left-- {
		var e struct{ ID, Event, Message string }
		if json.Unmarshal(lines.Bytes(), &e) == nil && e.Event == "message" {
			cursor = e.ID
			l.receive(reader, ledgerMessage.FindString(e.Message))
		}
	}
	return cursor
}

func (l *ledgerLoad) await(what string, done func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(ledgerPace) {
		if time.Now().After(deadline) {
			l.t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

// awaitProgress waits until these publishers, or else all, have had a few more messages accepted.
func (l *ledgerLoad) awaitProgress(publishers ...string) {
	l.t.Helper()
	if len(publishers) == 0 {
		publishers = l.publishers
	}
	before := make(map[string]int)
	for _, publisher := range publishers {
		before[publisher] = l.acceptedFrom(publisher)
	}
	for publisher, count := range before {
		l.await(publisher+" to get through", func() bool { return l.acceptedFrom(publisher) >= count+5 })
	}
}

// finish stops the publishers, lets the readers catch up, and reports every fault.
func (l *ledgerLoad) finish() {
	l.t.Helper()
	l.stopPublishing()
	l.publishing.Wait()
	const last = "entry-last"
	newClient(nil).expectGet(l.t, l.servers[0]+"/"+ledgerTopic+"/publish?message="+last, http.StatusOK)
	l.await("the readers to catch up", func() bool { return l.allHave(last) })
	if faults := l.faults(); len(faults) > 0 {
		l.t.Errorf("%d faults, among them:\n%s", len(faults), strings.Join(faults[:min(len(faults), 10)], "\n"))
	}
}
