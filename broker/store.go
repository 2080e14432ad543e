package broker

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// Refusals of a Store. They pass as messages are read or expire.
var (
	ErrFull        = errors.New("the message store is full")
	ErrTooManyHeld = errors.New("too many pushes wait for endpoints that were never read")

	// These are ErrFull too, but there is room for others.
	ErrSenderFull   = fmt.Errorf("%w for this sender", ErrFull)
	ErrEndpointFull = fmt.Errorf("%w for this endpoint", ErrFull)
)

// A Store keeps the order, and the messages in it that have not expired.
type Store interface {
	// Commit applies a batch, wholly or not at all, and returns once it would
	// survive a power cut. No place is given out twice, even after a failure.
	// Only one Commit runs at a time.
	Commit(*Batch) error

	// Head returns the latest place that has been committed.
	Head() Seq

	// Replay yields each stored message that a range selects, up to a place,
	// once and in order. It holds no lock while the caller handles a message.
	Replay(ranges []Range, through Seq, now time.Time) iter.Seq2[*Message, error]

	// Scheduled yields a topic's messages that are not due yet, soonest first.
	Scheduled(topic.Name) iter.Seq2[*Message, error]

	// NextDue returns when a Commit next has something to release, or the zero time.
	NextDue() time.Time

	// Locate returns the place that an ID stands for, or 0 if it was never issued.
	Locate(ID) (Seq, error)

	// Mark returns a new ID for a place. It is never the ID of a message.
	Mark(Seq) ID

	// Published counts the messages that have ever been given a place.
	Published() int64

	// WasRead reports whether an endpoint has had its first read.
	WasRead(topic.Name) bool

	// Arrived notes that an endpoint's phone has all its pushes up to a place. It
	// does not wait for the disk, so a crash may lose the note.
	Arrived(endpoint topic.Name, through Seq)
}

// A Batch is what one commit does. It releases the scheduled messages that are
// due, and then takes the rest in the order of the fields.
type Batch struct {
	Now          time.Time
	Publications []*Publication
	Erasures     []topic.Name // topics that lose all their messages
	PushErasures []topic.Tag  // endpoints that lose their pushes, and keep ordinary messages
	Removals     []Removal
	Readings     []*Reading

	Released []*Publication // set by Commit

	// Set by a SharedStore's Commit.
	After     Seq            // the head just before this batch, or Unknown
	Recovered []*Publication // committed before this batch, as by one that seemed to fail; set even if this one fails
}

// A Removal erases one message, if it is in that topic.
type Removal struct {
	Topic topic.Name
	Seq   Seq
}

// Unknown is the After of a batch whose answer was lost, so that its place is not known.
const Unknown = ^Seq(0)

// A Publication asks for a message to be given its place. It also gets an ID and
// a time, unless it was imported or scheduled with them. If it is stored, is no push and
// continues a sequence, whatever is still scheduled in that sequence is cancelled.
type Publication struct {
	Message *Message
	TTL     time.Duration // how long it is stored; 0 is live delivery only
	Due     time.Time     // if set, it takes its place only then

	// Wait is how long a push is stored if its endpoint has been read, and its phone is not
	// known to have it. It matters only if it is longer than TTL.
	Wait      time.Duration
	CountOnly bool // the push only updates a count, so after its TTL a newer one of its kind replaces it

	// At most one of these is set. Each looks at the topic's recent messages.
	Once     string // do nothing if one of them has this key
	Replaces string // remove the one that has this key

	// These say whose share of the store the message takes.
	Sender   Sender
	LoggedIn bool // the sender has an account
	Early    bool // it is one of the first pushes to an endpoint that was never read

	// For the broker's watchers. They last until a scheduled message is due.
	Opaque     bool // it is for an app to read, not a person
	NoFirebase bool

	// Set by Commit.
	Repeat bool  // Once matched
	Err    error // this publication alone was refused
}

// A Sender is a short hash of who sent a message, or 0 for one who is exempt from
// limits. It means nothing to another process.
type Sender uint16

// A Reading notes that endpoints are being read. On an endpoint's first read,
// the pushes held for it move to the head of the order and keep their IDs.
type Reading struct {
	Endpoints []topic.Name

	// The reader's cursor, if it is an ID, and the place that it stands for. After a restore it
	// can show that a first read was lost. The pushes that the reader had then stay where they are.
	Cursor      ID
	CursorPlace Seq

	// Set by Commit, even if it fails.
	First []topic.Name // the endpoints that had never been read
	After Seq          // their pushes now come after this place
	Err   error
}

// A Range selects stored messages of one topic.
type Range struct {
	Topic      topic.Name
	After      Seq
	NotBefore  int64 // Unix seconds
	PushesOnly bool
	Unproven   bool // only the pushes that are not known to have arrived
	LatestOnly bool
}
