package broker_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/internal/property"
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
				},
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
				"restart": func(*rapid.T) { f.restart() },
			})
		})
	})
}
