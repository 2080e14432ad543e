// Package teststore puts messages into a store with no broker in front of it.
package teststore

import (
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

// Push returns a push that lasts an hour.
func Push(name topic.Name, text string) *broker.Publication {
	m := broker.NewMessage(name, broker.Opaque([]byte(text)))
	m.Push = true
	return &broker.Publication{Message: m, TTL: time.Hour}
}

// Commit stores publications now.
func Commit(t *testing.T, s broker.Store, publications ...*broker.Publication) {
	t.Helper()
	must.Succeed(t, s.Commit(&broker.Batch{Now: time.Now(), Publications: publications}))
}

// MarkRead records a read of endpoints.
func MarkRead(t *testing.T, s broker.Store, endpoints ...topic.Name) {
	t.Helper()
	must.Succeed(t, s.Commit(&broker.Batch{Now: time.Now(), Readings: []*broker.Reading{{Endpoints: endpoints}}}))
}
