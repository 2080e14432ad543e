package upstream

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Senders are those that the settings ask for. The zero value wakes nobody.
type Senders struct {
	Relay    *Relay    // nil without upstream-base-url
	Firebase *Firebase // nil without firebase-key-file
	Apps     map[string]*App
}

// Open reads the keys, and adds each sender's lanes. It connects to nothing. The
// error has one line for each key that is unusable.
func (q *Queue) Open() (Senders, error) {
	s := Senders{Apps: make(map[string]*App)}
	var problems []error
	if !q.settings.Relay.URL.IsZero() {
		s.Relay = q.newRelay(q.settings.Relay)
	}
	if q.settings.Firebase.KeyFile != "" {
		var err error
		if s.Firebase, err = q.newFirebase(q.settings.Firebase); err != nil {
			problems = append(problems, fmt.Errorf("firebase-key-file: %w", err))
		}
	}
	for _, settings := range q.settings.Apps {
		var err error
		if s.Apps[settings.ID], err = q.newApp(settings); err != nil {
			problems = append(problems, fmt.Errorf("push-apps: %s: %w", settings.ID, err))
		}
	}
	return s, errors.Join(problems...)
}

// A Probe is what one upstream answered when it was tried.
type Probe struct {
	Upstream string
	Outcome
}

// Probe tries every upstream and its credential, in a way that wakes nobody. It
// leaves no connection open.
func (s Senders) Probe(ctx context.Context) []Probe {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	probes := make([]Probe, 0, 2+2*len(s.Apps)) // never grown, so each goroutine keeps its element
	var running sync.WaitGroup
	add := func(name string, pool *Pool, probe func(context.Context) Outcome) {
		probes = append(probes, Probe{Upstream: name})
		result := &probes[len(probes)-1]
		running.Go(func() {
			defer pool.reconnect()
			result.Outcome = probe(ctx)
		})
	}
	if s.Relay != nil {
		add("the relay "+s.Relay.settings.URL.String(), s.Relay.pool, s.Relay.probe)
	}
	if s.Firebase != nil {
		add("Firebase", s.Firebase.sender.pool, s.Firebase.sender.probe)
	}
	for _, id := range slices.Sorted(maps.Keys(s.Apps)) {
		if sender := s.Apps[id].apns; sender != nil {
			add("APNs for "+id, sender.pool, sender.probe)
		}
		if sender := s.Apps[id].fcm; sender != nil {
			add("FCM for "+id, sender.pool, sender.probe)
		}
	}
	running.Wait()
	return probes
}
