package broker_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/test/property"
	"github.com/tacet-push/tacet/internal/topic"
)

// A model is the broker's promises in their plainest form: one list that keeps
// every message that was ever accepted, stored or not.
type model struct {
	log  []*record
	read map[topic.Name]bool
}

type record struct {
	id, text, key string
	topic         topic.Name
	expires       time.Time // zero once it is not stored
}

func (r *record) stored() bool { return time.Now().Before(r.expires) }

func (m *model) withKey(name topic.Name, key string) *record {
	for _, r := range m.log {
		if key != "" && r.topic == name && r.key == key && !r.expires.IsZero() {
			return r
		}
	}
	return nil
}

func (m *model) poll(cursor string, topics []topic.Name) (texts []string) {
	start := 1 + slices.IndexFunc(m.log, func(r *record) bool { return r.id == cursor })
	var kept, moved []*record
	for i, r := range m.log {
		wanted := slices.Contains(topics, r.topic)
		switch {
		case wanted && isEndpoint(r.topic) && !m.read[r.topic] && !r.expires.IsZero():
			moved = append(moved, r)
			continue
		case wanted && i >= start && r.stored():
			texts = append(texts, r.text)
		}
		kept = append(kept, r)
	}
	for _, r := range moved {
		if r.stored() {
			texts = append(texts, r.text)
		}
	}
	m.log = slices.Concat(kept, moved)
	for _, name := range topics {
		m.read[name] = true
	}
	return texts
}

// A follower holds a subscription, loses it, and resumes from the last thing that it read.
type follower struct {
	topics []topic.Name
	cursor string

	node *fixture // nil while it is away
	live *broker.Subscription
	due  []string
}

func (r *follower) resume(f *fixture, m *model) {
	r.leave()
	want := m.poll(r.cursor, r.topics)
	live, replay, _ := f.subscribe(r.cursor, r.topics...)
	f.expect(replay, want...)
	r.node, r.live, r.due, r.cursor = f, live, nil, string(live.Mark())
	m.log = append(m.log, &record{id: r.cursor})
}

func (r *follower) read() {
	if r.node == nil {
		return
	}
	got := r.node.take(r.live)
	r.node.expect(got, r.due...)
	if r.due = nil; len(got) > 0 {
		r.cursor = string(got[len(got)-1].ID)
	}
}

func (r *follower) leave() {
	if r.node != nil {
		r.live.Close()
		r.node = nil
	}
}

func TestBrokerAgreesWithTheModel(t *testing.T) { contract(t, agreesWithTheModel) }

// agreesWithTheModel spreads its steps over two nodes, where the store allows that.
func agreesWithTheModel(t *testing.T, at site) {
	topics := rapid.SampledFrom([]topic.Name{"upA", "upB", "upC", "d"})
	check := property.Check
	if at.url != "" {
		check = property.CheckFew
	}
	check(t, func(rt *rapid.T) {
		rapid.SyncTest(rt, func(rt *rapid.T) {
			f := start(rt, at)
			other := f
			if at.url != "" {
				other = join(rt, at)
			}
			m := &model{read: make(map[topic.Name]bool)}
			issued := []string{"NeverIssued0"}
			followers := []*follower{
				{topics: []topic.Name{"upA", "d"}, cursor: issued[0]},
				{topics: []topic.Name{"upA", "upB"}, cursor: issued[0]},
			}
			anyFollower := rapid.SampledFrom(followers)

			rt.Repeat(map[string]func(*rapid.T){
				"publish": func(rt *rapid.T) {
					r := &record{text: strconv.Itoa(len(issued)), topic: topics.Draw(rt, "topic")}
					p := draft(r.topic, r.text)
					p.TTL = rapid.SampledFrom([]time.Duration{0, time.Minute, time.Hour}).Draw(rt, "ttl")
					r.key = rapid.SampledFrom([]string{"", "", "once", "replaces"}).Draw(rt, "key")
					earlier := m.withKey(r.topic, r.key)
					switch r.key {
					case "once":
						p.Once = "key"
					case "replaces":
						p.Replaces = "key"
					}
					r.id = f.publish(p)
					if repeat := r.key == "once" && earlier != nil; p.Repeat != repeat {
						rt.Fatalf("Repeat is %v", p.Repeat)
					} else if repeat {
						return
					}
					if slices.Contains(issued, r.id) {
						rt.Fatalf("%s was issued twice", r.id)
					}
					if earlier != nil {
						earlier.expires = time.Time{}
					}
					if p.TTL > 0 {
						r.expires = time.Now().Add(p.TTL)
					}
					issued, m.log = append(issued, r.id), append(m.log, r)
					for _, reader := range followers {
						if reader.node != nil && slices.Contains(reader.topics, r.topic) {
							reader.due = append(reader.due, r.text)
							reader.node.poll("", "d") // in place of the doorbell
						}
					}
				},
				"resume": func(rt *rapid.T) { anyFollower.Draw(rt, "follower").resume(f, m) },
				"read":   func(rt *rapid.T) { anyFollower.Draw(rt, "follower").read() },
				"poll": func(rt *rapid.T) {
					names := rapid.SliceOfNDistinct(topics, 1, 3, rapid.ID).Draw(rt, "topics")
					cursor := issued[rapid.IntRange(0, len(issued)-1).Draw(rt, "cursor")]
					f.expect(f.poll(cursor, names...), m.poll(cursor, names)...)
				},
				"change node": func(*rapid.T) { f, other = other, f },
				"wait":        func(*rapid.T) { time.Sleep(40 * time.Second) },
				"expire": func(rt *rapid.T) {
					f.must(f.store.Expire(rt.Context(), time.Now()))
					for _, r := range m.log {
						if !r.stored() {
							r.expires = time.Time{}
						}
					}
				},
				"restart": func(*rapid.T) {
					for _, reader := range followers {
						if reader.node == f {
							reader.leave()
						}
					}
					f.restart()
				},
			})
			for _, reader := range followers {
				reader.read()
				reader.resume(f, m)
			}
		})
	})
}
