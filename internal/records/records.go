// Package records declares the one way in which a feature keeps small records: in
// a sealed table that it mirrors in memory, and that all of a server's nodes share.
package records

// A Key is a keyed hash of a record's name. It is all that is stored in clear.
type Key [16]byte

// A Change sets a record, or removes it if Value is nil.
type Change struct {
	Key   Key
	Value []byte
}

// Unreadable is the Value of a record that is damaged. A follower must take it in
// the way that grants least. It is not JSON, and read as a time it is far in the future.
const Unreadable = "\x7funreadable record"

// A Table holds records. Its user bounds their number and size.
type Table interface {
	// Key returns what stands for a name, which is not stored.
	Key(name string) Key

	// Follow calls apply with every record before it returns, and from then on with
	// every change, whichever node made it. The calls come one at a time, a change
	// may come twice, and apply must not call Save. A table has one follower.
	Follow(apply func(Change)) error

	// Refresh applies what other nodes have saved by now, for a decision that cannot
	// be made again later. It may run the accounts' watchers, so hold no lock of theirs.
	Refresh() error

	// Save makes changes durable, all or none, and applies them before it returns.
	// What it removes is overwritten where the database allows that.
	Save(...Change) error

	// Revise saves, in batches, what plan works out from the follower's copy, which
	// stands still meanwhile. A batch is left out if it touches a record of which that
	// copy is out of date, so call it again from time to time. plan must not call Save.
	Revise(plan func() []Change) error
}
