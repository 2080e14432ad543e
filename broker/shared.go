package broker

import (
	"fmt"

	"github.com/tacet-push/tacet/internal/topic"
)

// A SharedStore is a Store to which other nodes commit too. Its Head is the
// latest place that this node has heard of.
type SharedStore interface {
	Store

	// Doorbell receives a value when other nodes may have committed something, and several times a second regardless.
	Doorbell() <-chan struct{}

	// Following returns the next messages after a place, whichever node committed
	// them, and the place up to which none is left out. It never runs beside Commit.
	Following(Seq) (_ []Arrival, through Seq, _ error)

	// Tag returns what stands for a topic in an Arrival.
	Tag(topic.Name) topic.Tag
}

// An Arrival is a committed message that only its topic's name opens.
type Arrival struct {
	Tag  topic.Tag
	Open func(topic.Name) *Message // nil if it is damaged
}

// Ready reports whether a shared store answered when it was last asked for news.
func (b *Broker) Ready() bool { return !b.cutOff.Load() }

// catchUp fans out all that had been committed, on any node, when it was called.
func (b *Broker) catchUp() error {
	for target := Seq(0); ; {
		arrivals, through, err := b.shared.Following(b.head)
		b.cutOff.Store(err != nil)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		if target == 0 {
			target = b.shared.Head()
		}
		stalled := through == b.head // the database may have been restored to an earlier state
		b.fanOutArrivals(arrivals, through)
		if through >= target || stalled {
			return nil
		}
	}
}

func (b *Broker) fanOutArrivals(arrivals []Arrival, through Seq) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.head = through
	for _, a := range arrivals {
		if name, wanted := b.names[a.Tag]; wanted {
			if m := a.Open(name); m != nil {
				b.offer(m)
			}
		}
	}
}

// learn lets the broker open a topic's arrivals. It needs b.mu.
func (b *Broker) learn(name topic.Name) {
	if b.shared != nil {
		b.names[b.shared.Tag(name)] = name
	}
}

// forget needs b.mu.
func (b *Broker) forget(name topic.Name) {
	delete(b.interests, name)
	if b.shared != nil {
		delete(b.names, b.shared.Tag(name))
	}
}
