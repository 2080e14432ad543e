package postgres

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// An outcome is what tacet.commit_batch made of a step: a place, or one of these.
type outcome int64

const (
	outcomeNothing outcome = -iota
	outcomeRepeat
	outcomeFull
	outcomeTooManyHeld
	outcomeSenderFull
	outcomeEndpointFull
)

// A step is one thing for tacet.commit_batch to do, and what to do with its outcome.
type step struct {
	action string
	tag    topic.Tag
	id     string
	rules.Entry
	sequence int64 // in which scheduled messages are cancelled; 0 for none
	sealed   []byte
	then     func(outcome)
}

// A plan is a batch, sealed and in the form that the database takes.
type plan struct {
	*SharedMessages
	number    int64
	now       time.Time
	steps     []step
	keepsHead bool // the head does not move up to the clock's floor

	released, placed []*broker.Publication // once the outcomes are in
}

func (s *SharedMessages) newPlan(now time.Time) *plan {
	s.batches++
	return &plan{SharedMessages: s, number: s.batches, now: now}
}

// Commit implements broker.Store.
func (s *SharedMessages) Commit(batch *broker.Batch) (err error) {
	for _, r := range batch.Readings {
		r.First = slices.DeleteFunc(slices.Clone(r.Endpoints), s.WasRead) // should the commit fail
	}
	if batch.Recovered, err = s.settle(); err != nil {
		return err
	}
	released, err := s.releaseAgain(batch.Now)
	batch.Recovered = append(batch.Recovered, released...)
	if err != nil {
		return err
	}
	p := s.newPlan(batch.Now)
	if due := s.NextDue(); !due.IsZero() && !due.After(p.now) {
		if err := p.release(`true`); err != nil {
			return err
		}
	}
	if err := p.publishAll(batch.Publications); err != nil {
		return err
	}
	for _, name := range batch.Erasures {
		p.steps = append(p.steps, step{action: "erase", tag: s.Tag(name)})
	}
	for _, tag := range batch.PushErasures {
		p.steps = append(p.steps, step{action: "erase pushes", tag: tag})
	}
	for _, r := range batch.Removals {
		p.steps = append(p.steps, step{action: "remove", tag: s.Tag(r.Topic), Entry: rules.Entry{Label: uint64(r.Seq)}})
	}
	for _, r := range batch.Readings {
		r.Err = p.read(r)
	}
	batch.After = s.Head()
	if len(p.steps) == 0 {
		return nil
	}
	batch.After, err = p.commit()
	batch.Released = p.released
	return err
}

// commit returns what send does.
func (p *plan) commit() (broker.Seq, error) {
	after, err := p.send(p.steps)
	if err != nil && !errors.Is(err, errSilent) { // the connection may have broken; a second try repeats nothing
		after, err = p.send(p.steps)
	}
	if err != nil {
		p.inDoubt = p
	}
	return after, err
}

// settle returns the messages of the batch in doubt, if it was committed. If not,
// an empty batch takes its number, so that it never will be.
func (s *SharedMessages) settle() ([]*broker.Publication, error) {
	p := s.inDoubt
	if p == nil {
		return nil, nil
	}
	if _, err := p.send(nil); err != nil {
		return nil, err
	}
	s.inDoubt = nil
	return p.placed, nil
}

// leastPlace keeps a database that was restored, or a standby that took over with
// commits missing, from giving out a place again.
func (p *plan) leastPlace() broker.Seq {
	if p.keepsHead {
		return 0
	}
	return max(p.Head(), rules.ClockFloor(p.now))
}

// send is the one round trip. It returns the place that the batch follows, or
// broker.Unknown if the batch had been committed before.
func (p *plan) send(steps []step) (broker.Seq, error) {
	var previous *broker.Seq
	var outcomes []int64
	var t totals
	err := queryRow(p.db.writer, `CALL tacet.commit_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`, []any{
		p.db.node, p.number, p.leastPlace(), p.sizeLimit, rules.LabelWindow,
		column(steps, func(s *step) string { return s.action }),
		column(steps, func(s *step) []byte { return s.tag[:] }),
		column(steps, func(s *step) string { return s.id }),
		column(steps, func(s *step) int64 { return int64(s.Time) }),
		column(steps, func(s *step) int64 { return int64(s.Expires) }),
		column(steps, func(s *step) int64 { return int64(s.KeptUntil) }),
		column(steps, func(s *step) bool { return s.Push }),
		column(steps, func(s *step) bool { return s.CountOnly }),
		column(steps, func(s *step) int64 { return int64(s.Label) }),
		column(steps, func(s *step) int64 { return s.sequence }),
		column(steps, func(s *step) int64 { return int64(s.Charge(s.tag, p.db.node).Pool) }),
		column(steps, func(s *step) int64 { return int64(s.Charge(s.tag, p.db.node).Member) }),
		column(steps, func(s *step) int64 { return s.Charge(s.tag, p.db.node).Cost }),
		column(steps, func(s *step) []byte { return s.sealed }),
	}, &previous, &outcomes, &t)
	if err != nil {
		return 0, err
	}
	p.note(t)
	for i, o := range outcomes {
		if then := p.steps[i].then; then != nil {
			then(outcome(o))
		}
	}
	if previous == nil {
		return broker.Unknown, nil
	}
	return *previous, nil
}

// publishAll first reserves the places behind the IDs of scheduled messages, which
// are sealed with them.
func (p *plan) publishAll(publications []*broker.Publication) error {
	var scheduled, last broker.Seq
	for _, pub := range publications {
		if !pub.Due.IsZero() {
			scheduled++
		}
	}
	if scheduled > 0 {
		if err := queryRow(p.db.writer, `CALL tacet.reserve($1, $2)`, []any{scheduled, p.leastPlace()}, &last); err != nil {
			return err
		}
	}
	for _, pub := range publications {
		switch {
		case !pub.Due.IsZero():
			scheduled--
			p.schedule(pub, p.key.IDs.Message(last-scheduled))
		case pub.Once != "":
			p.place("publish once", pub)
		default:
			p.place("publish", pub)
		}
	}
	return nil
}

func (p *plan) place(action string, pub *broker.Publication) {
	m, key := pub.Message, p.key.Topic(pub.Message.Topic)
	_, wasRead := p.lastRead(key.Tag)
	e := key.Entry(pub, p.now.Unix(), wasRead)
	if e.Expired(p.now.Unix()) {
		e.Expires = 0
	}
	p.steps = append(p.steps, step{
		action: action, tag: key.Tag, id: p.key.StoredID(m.ID), Entry: e, sequence: key.Cancels(pub), sealed: key.Sealer().Seal(m.Encoded(), nil),
		then: func(o outcome) {
			pub.Repeat, pub.Err = o == outcomeRepeat, o.refusal()
			if o <= outcomeNothing {
				return
			}
			m.Seq, m.Expires = broker.Seq(o), int64(e.Expires)
			m.ID = cmp.Or(m.ID, p.key.IDs.Message(m.Seq))
			p.placed = append(p.placed, pub)
			if action == "release" {
				p.released = append(p.released, pub)
			}
		},
	})
}

func (o outcome) refusal() error {
	switch o {
	case outcomeFull:
		return broker.ErrFull
	case outcomeTooManyHeld:
		return broker.ErrTooManyHeld
	case outcomeSenderFull:
		return broker.ErrSenderFull
	case outcomeEndpointFull:
		return broker.ErrEndpointFull
	}
	return nil
}

func (p *plan) schedule(pub *broker.Publication, id broker.ID) {
	m, key := pub.Message, p.key.Topic(pub.Message.Topic)
	sealed := p.key.SealScheduled(pub, id)
	e := seal.ScheduledEntry(pub, sealed)
	e.Time, e.Label = rules.Seconds(m.Time), uint64(key.SequenceLabel(m))
	p.steps = append(p.steps, step{
		action: "schedule", tag: key.Tag, id: p.key.StoredID(m.ID), sequence: key.Cancels(pub), sealed: sealed,
		Entry: e,
		then:  func(o outcome) { pub.Err = o.refusal() },
	})
}

// release asks to release what is due and meets a condition. Of the nodes that do, the first succeeds.
func (p *plan) release(condition string) error {
	var id string
	var due int64
	var sealed []byte
	statement := `SELECT id, due, sealed FROM tacet.scheduled WHERE due <= $1 AND ` + condition + ` ORDER BY due, arrival LIMIT $2`
	return query(p.db.writer, statement, []any{p.now.Unix(), rules.ReleasesPerCommit}, []any{&id, &due, &sealed}, func() error {
		if pub, err := p.key.OpenScheduled(p.key.PublicID(id), due, sealed); err != nil {
			p.db.log.Error("A scheduled message is damaged and was dropped", "error", err)
			p.steps = append(p.steps, step{action: "unschedule", id: id})
		} else {
			p.place("release", pub)
		}
		return nil
	})
}

// read asks nothing about the endpoints that are known to have been read today.
func (p *plan) read(r *broker.Reading) error {
	if len(r.First) > 0 && p.Endpoints() >= rules.MaxEndpoints {
		r.First = nil
		return broker.ErrFull
	}
	today, before := topic.DayOf(p.now), len(p.steps)
	var first []topic.Name
	for _, name := range r.Endpoints {
		tag := p.Tag(name)
		if day, read := p.lastRead(tag); read && day == today {
			continue
		}
		p.steps = append(p.steps, step{action: "read", tag: tag, Entry: rules.Entry{Time: uint32(today)}, then: func(o outcome) {
			p.noteRead(tag, today, broker.Seq(o))
			if o != outcomeNothing {
				first = append(first, name)
			}
		}})
	}
	if len(p.steps) > before {
		e := rules.Entry{Time: rules.Seconds(p.now.Unix()), Label: uint64(r.CursorPlace)}
		p.steps = append(p.steps, step{action: "end reading", id: p.key.StoredID(r.Cursor), Entry: e, then: func(o outcome) {
			if p.inDoubt != p { // or else its reader has had its answer
				r.First, r.After = first, broker.Seq(o)
			}
		}})
	}
	return nil
}
