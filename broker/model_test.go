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
	"github.com/tacet-push/tacet/storage"
)

// A model is the broker's promises in their plainest form: one list that keeps
// every message that was ever accepted, stored or not.
type model struct {
	log  []*record
	read map[topic.Name]bool
	lost map[broker.Loss]int64
}

type record struct {
	id, text, key      string
	topic              topic.Name
	expires, keptUntil time.Time // expires is zero once it is not stored
	countOnly, arrived bool
}

func (r *record) fresh() bool { return time.Now().Before(r.expires) }

// waits reports whether a push gets time beyond its expiry.
func (m *model) waits(r *record) bool {
	return !r.expires.IsZero() && isEndpoint(r.topic) && m.read[r.topic] && !r.arrived && time.Now().Before(r.keptUntil)
}

func (m *model) drop(r *record, why broker.Loss) {
	if isEndpoint(r.topic) && !r.arrived {
		m.lost[why]++
	}
	r.expires = time.Time{}
}

func (m *model) expire() {
	hasCount := make(map[topic.Name]bool)
	for _, r := range slices.Backward(m.log) {
		switch {
		case r.expires.IsZero() || r.fresh():
		case !m.read[r.topic]:
			m.drop(r, broker.LossNeverRead)
		case !m.waits(r):
			m.drop(r, broker.LossExpired)
		case r.countOnly && hasCount[r.topic]:
			m.drop(r, broker.LossSuperseded)
		case r.countOnly:
			hasCount[r.topic] = true
		}
	}
}

func (m *model) withKey(name topic.Name, key string) *record {
	for _, r := range m.log {
		if key != "" && r.topic == name && r.key == key && !r.expires.IsZero() {
			return r
		}
	}
	return nil
}

// after returns the place in the log that follows an ID, or 0 if it was never issued.
func (m *model) after(id string) int {
	return 1 + slices.IndexFunc(m.log, func(r *record) bool { return r.id == id })
}

// prove notes that a reader of these topics has all up to an ID.
func (m *model) prove(id string, topics []topic.Name) {
	for _, r := range m.log[:m.after(id)] {
		r.arrived = r.arrived || m.read[r.topic] && slices.Contains(topics, r.topic)
	}
}

// poll is a read. An onlooker's changes nothing.
func (m *model) poll(cursor string, topics []topic.Name, onlooker bool) (texts []string) {
	if !onlooker {
		m.prove(cursor, topics)
	}
	start := m.after(cursor)
	var kept, moved []*record
	for i, r := range m.log {
		wanted := slices.Contains(topics, r.topic)
		firstRead := wanted && !onlooker && isEndpoint(r.topic) && !m.read[r.topic] && !r.expires.IsZero()
		switch {
		case firstRead && r.fresh():
			moved = append(moved, r)
			continue
		case firstRead:
			m.drop(r, broker.LossNeverRead)
		case wanted && i >= start && (r.fresh() || m.waits(r)):
			texts = append(texts, r.text)
		}
		kept = append(kept, r)
	}
	for _, r := range moved {
		texts = append(texts, r.text)
	}
	m.log = slices.Concat(kept, moved)
	for _, name := range topics {
		m.read[name] = m.read[name] || !onlooker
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
	want := m.poll(r.cursor, r.topics, false)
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

// answer is a pong after all that the follower has read.
func (r *follower) answer(m *model) {
	if r.node != nil {
		r.live.Arrived(r.live.Position(), func(topic.Name) bool { return true })
		m.prove(r.cursor, r.topics)
	}
}

// die is a socket that takes what is written to it, and delivers none of it.
func (r *follower) die() {
	if r.node != nil {
		r.node.take(r.live)
		r.leave()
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
			m := &model{read: make(map[topic.Name]bool), lost: make(map[broker.Loss]int64)}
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
					p.Wait = rapid.SampledFrom([]time.Duration{0, 3 * time.Minute, time.Hour}).Draw(rt, "wait")
					p.CountOnly = rapid.Bool().Draw(rt, "count only")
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
						r.expires, r.keptUntil, r.countOnly = time.Now().Add(p.TTL), time.Now().Add(p.Wait), p.CountOnly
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
					q := f.query(cursor, names...)
					q.Peek = rapid.IntRange(0, 3).Draw(rt, "onlooker") == 0
					replay, err := f.Poll(rt.Context(), q)
					f.must(err)
					f.expect(f.drain(replay), m.poll(cursor, names, q.Peek)...)
				},
				"answer":      func(rt *rapid.T) { anyFollower.Draw(rt, "follower").answer(m) },
				"die":         func(rt *rapid.T) { anyFollower.Draw(rt, "follower").die() },
				"change node": func(*rapid.T) { f, other = other, f },
				"wait":        func(*rapid.T) { time.Sleep(70 * time.Second) },
				"expire": func(rt *rapid.T) {
					f.must(f.store.Expire(rt.Context(), time.Now()))
					m.expire()
					f.expectLost(m.lost)
				},
				"restart": func(*rapid.T) {
					for _, reader := range followers {
						if reader.node == f {
							reader.leave()
						}
					}
					f.restart()
					if at.url == "" { // SQLite counts since its start
						clear(m.lost)
					}
				},
				"": func(*rapid.T) { // after each step, in place of the expiry that tells other nodes
					for _, node := range []*fixture{f, other} {
						if shared, ok := node.store.(*storage.SharedMessages); ok {
							f.must(shared.SaveArrivals())
						}
					}
				},
			})
			for _, reader := range followers {
				reader.read()
				reader.resume(f, m)
			}
		})
	})
}
