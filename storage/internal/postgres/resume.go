package postgres

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// rememberedReads covers far more than a standby usually lacks.
const rememberedReads = 1024

// A witness is what a node has seen of the latest commits, in case the database loses them.
type witness struct {
	mu    sync.Mutex
	head  broker.Seq
	reads []firstRead
}

type firstRead struct {
	tag   topic.Tag
	place broker.Seq
}

func (w *witness) sawHead(head broker.Seq) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.head = head
}

func (w *witness) sawRead(r firstRead) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reads = append(w.reads[max(0, len(w.reads)+1-rememberedReads):], r)
}

func (w *witness) seen() (head broker.Seq, reads []firstRead) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.head, slices.Clone(w.reads)
}

// resume prepares a connection that is used for messages. Any new one may be the
// first to a database that was restored, or to a standby that has taken over.
func (p *Postgres) resume(ctx context.Context, conn *pgx.Conn) error {
	if err := setSession(ctx, conn); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, turnLimit) // it may have to look at every held push
	defer cancel()
	defer p.reconnected.Store(true)
	head, reads := p.witness.seen()
	now := time.Now()
	_, err := conn.Exec(ctx, `CALL tacet.resume($1, $2, $3, $4, $5, $6)`, int64(head),
		column(reads, func(r *firstRead) []byte { return r.tag[:] }),
		column(reads, func(r *firstRead) int64 { return int64(r.place) }),
		int64(rules.ClockFloor(now)), now.Unix(), int64(topic.DayOf(now)))
	return err
}

// releaseAgain releases the messages for which tacet.resume has chosen places. They
// go in batches of their own, since any other would move the head past those places.
func (s *SharedMessages) releaseAgain(now time.Time) (released []*broker.Publication, _ error) {
	for s.db.reconnected.Swap(false) {
		p := s.newPlan(now)
		p.keepsHead = true
		err := p.release(`lost_place IS NOT NULL`)
		if err == nil && len(p.steps) == 0 {
			break
		}
		s.db.reconnected.Store(true) // there may be more
		if err == nil {
			_, err = p.commit()
		}
		if err != nil {
			return released, err
		}
		released = append(released, p.released...)
	}
	return released, nil
}
