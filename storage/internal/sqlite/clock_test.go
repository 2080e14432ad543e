package sqlite

import (
	"slices"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/teststore"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func TestClockJumpsUnderAnOpenStore(t *testing.T) {
	s, now := openMessages(t, "", seal.NewKey(), 1<<20), time.Now()
	commitAt := func(jump time.Duration, p *broker.Publication) (released int) {
		t.Helper()
		batch := &broker.Batch{Now: now.Add(jump), Publications: []*broker.Publication{p}}
		must.Succeed(t, s.Commit(batch))
		must.Succeed(t, s.Expire(t.Context(), batch.Now))
		return len(batch.Released)
	}
	expectAt := func(jump time.Duration, after broker.Seq, want ...string) {
		t.Helper()
		var got []string
		for m, err := range s.Replay([]broker.Range{{Topic: "up", After: after}}, s.Head(), now.Add(jump)) {
			must.Succeed(t, err)
			got = append(got, m.Text)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("after a jump of %s: %q, want %q", jump, got, want)
		}
	}
	const day = 24 * time.Hour
	first, delayed := teststore.Push("up", "first"), teststore.Push("up", "delayed")
	delayed.Due = now.Add(time.Minute)
	teststore.Commit(t, s, first, delayed)

	early := commitAt(-day, teststore.Push("up", "back"))
	expectAt(-day, 0, "first", "back")
	expectAt(-day, first.Message.Seq, "back")

	// What is stored expires, and what is delayed gets its whole life from now.
	due := commitAt(day, teststore.Push("up", "forward"))
	expectAt(day, 0, "delayed", "forward")

	again := commitAt(0, teststore.Push("up", "mended"))
	expectAt(0, first.Message.Seq, "delayed", "forward", "mended")
	if early != 0 || due != 1 || again != 0 {
		t.Errorf("the delayed message was released %d, %d and %d times", early, due, again)
	}
}
