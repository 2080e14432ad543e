package broker_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

func TestMessageJSON(t *testing.T) {
	m := broker.NewMessage("alerts", broker.Opaque([]byte{0xff, 0}))
	m.ID, m.Time, m.Expires = "abcdefghijkl", 1, 2
	want := `{"id":"abcdefghijkl","time":1,"expires":2,"event":"message","topic":"alerts","message":"/wA=","encoding":"base64"}`
	if got := m.AppendJSON(nil); string(got) != want || !json.Valid(got) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryFormOfSince(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		first := f.publish(draft("a", "a1"))
		time.Sleep(time.Minute)
		f.publish(draft("b", "b1"))
		other := f.publish(draft("c", "c1"))
		f.publish(draft("a", "a2"))

		for since, want := range map[string][]string{
			"":                                       nil,
			"none":                                   nil,
			"all":                                    {"a1", "b1", "a2"},
			"latest":                                 {"b1", "a2"},
			"30s":                                    {"b1", "a2"},
			strconv.FormatInt(time.Now().Unix(), 10): {"b1", "a2"},
			first:                                    {"b1", "a2"},
			other:                                    {"a2"},
			"NeverIssued0":                           {"a1", "b1", "a2"},
		} {
			f.expect(f.poll(since, "a", "b"), want...)
		}
		if _, err := broker.ParseSince("1d", time.Now()); err == nil {
			t.Error("1d is taken as a cursor")
		}
	})
}

func TestFirstReadGetsHeldPushesWhateverItsCursor(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		for _, since := range []string{"", "none", "all", "latest", "-1h", "head"} {
			f := start(t, at)
			ordinary := draft("upNew", "ordinary")
			ordinary.Message.Push = false
			f.publish(ordinary)
			held := []string{f.publish(draft("upNew", "1")), f.publish(draft("upOther", "2")), f.publish(draft("upNew", "3"))}
			if head := f.publish(draft("news", "later")); since == "head" {
				since = head
			}

			got := f.poll(since, "upNew", "upOther")
			if since == "all" {
				f.expect(got[:1], "ordinary")
				got = got[1:]
			}
			f.expect(got, "1", "2", "3")
			for i, m := range got {
				if string(m.ID) != held[i] {
					t.Errorf("since=%s: push %d changed its ID", since, i)
				}
			}
			f.expect(f.poll(held[0], "upNew", "upOther", "news"), "2", "3")
			f.expect(f.poll("", "upNew"))
			f.expect(f.poll("none", "upNew", "news"), "1", "3")
		}
	})
}

func TestMarksAreCursors(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		id := f.publish(draft("a", "stored"))
		s, replay, _ := f.subscribe("all", "a")
		before, after := s.MarkBefore(replay[0]), s.Mark()
		f.publish(draft("a", "queued"))
		untaken := s.Mark()
		f.expect(f.take(s), "queued")

		f.expect(f.poll(string(before), "a"), "stored", "queued")
		f.expect(f.poll(string(after), "a"), "queued")
		f.expect(f.poll(string(untaken), "a"), "queued")
		f.expect(f.poll(string(s.Mark()), "a"))
		if string(after) == id {
			t.Error("a mark repeats the ID of a message")
		}
	})
}

func TestStalledReaderOverflowsAlone(t *testing.T) {
	f := start(t, sqlite(t))
	stalled, _, _ := f.subscribe("", "a")
	lively, _, _ := f.subscribe("", "a")
	cursor := stalled.Mark()
	text := strings.Repeat("x", 32<<10)
	for range 40 {
		f.publish(draft("a", text))
		f.expect(f.take(lively), text)
	}
	if _, err := stalled.Take(); !errors.Is(err, broker.ErrOverflow) {
		t.Fatalf("the stalled reader got %v", err)
	}
	if n := len(f.poll(string(cursor), "a")); n != 40 {
		t.Errorf("it resumed with %d messages, want 40", n)
	}
}

func TestClosingOneSubscriptionLeavesTheOthers(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}, {1, 2, 0}} {
		f := start(t, sqlite(t))
		var all []*broker.Subscription
		for range order {
			s, _, _ := f.subscribe("", "a", "b")
			all = append(all, s)
		}
		for n, closing := range order {
			all[closing].Close()
			f.publish(draft("b", "x"))
			for i, s := range all {
				if slices.Contains(order[:n+1], i) {
					f.expect(f.take(s))
				} else {
					f.expect(f.take(s), "x")
				}
			}
		}
	}
}

func TestResumingInTheMiddleOfTraffic(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		const publishers, each = 8, 100
		f := start(t, at)
		topics := []topic.Name{"upA", "upB", "c"}
		var running sync.WaitGroup
		for p := range publishers {
			running.Go(func() {
				for n := range each {
					if err := f.Publish(t.Context(), draft(topics[(p+n)%len(topics)], fmt.Sprint(p, "-", n))); err != nil {
						t.Error(err)
					}
				}
			})
		}

		var got []string
		for cursor := "all"; len(got) < publishers*each; {
			s, messages, rung := f.subscribe(cursor, topics...)
			for len(messages) == 0 {
				<-rung
				messages = f.take(s)
			}
			messages = append(messages, f.take(s)...)
			for _, m := range messages[:min(len(messages), 7)] {
				got, cursor = append(got, m.Text), string(m.ID)
			}
			s.Close()
		}
		running.Wait()
		f.expect(f.poll("all", topics...), got...)
	})
}

func TestPublishFailsOnceStopped(t *testing.T) {
	f := start(t, sqlite(t))
	f.stop()
	if err := f.Publish(t.Context(), draft("a", "x")); !errors.Is(err, broker.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
