package broker_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tacet-push/tacet/broker"
)

func TestPublisherThatStopsWaitingSharesNothingWithTheWriter(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		f.stop()
		defer f.openStore()()
		b := broker.New(f.store) // not running yet, so no commit can win the race
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		abandoned := make([]*broker.Publication, 20)
		for i := range abandoned {
			abandoned[i] = draft("a", "abandoned")
			if err := b.Publish(gone, abandoned[i]); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v, want the context's error", err)
			}
		}

		running, stop := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() { b.Run(running); close(stopped) }()
		defer func() { stop(); <-stopped }()
		last := draft("a", "last")
		message := last.Message
		if err := b.Publish(t.Context(), last); err != nil || message.ID == "" || last.Message != message {
			t.Fatalf("a publisher that waited got the ID %q and error %v", message.ID, err)
		}
		replay, err := b.Poll(t.Context(), f.query("all", "a"))
		f.must(err)
		if n := len(f.drain(replay)); n != len(abandoned)+1 {
			t.Errorf("%d messages were stored, want %d", n, len(abandoned)+1)
		}
		for _, p := range abandoned {
			if p.Message.ID != "" {
				t.Fatal("the writer changed a message after Publish had returned")
			}
		}
	})
}
