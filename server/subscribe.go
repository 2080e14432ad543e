package server

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/autopush"
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/wake/bridge"
)

const maxTopicsPerRead = 150

// A reader is one admitted stream or poll.
type reader struct {
	server *Server
	caller acl.Caller
	list   string
	topics []topic.Name
	filter *filter
	seat   acl.Seat
	meter  func(bytes int) // nil unless it is a poll that pays for bandwidth

	withheld []topic.Name // the rest of list, which a device asked for and may not read

	// foreign are the endpoints that had another owner when the read began. Their older
	// pushes stay withheld if that owner is removed, since a slow replay may have loaded them.
	foreign []topic.Name
	began   broker.Seq

	health   readerHealth
	presence *bridge.Presence  // nil unless it names its wake-device
	session  *autopush.Session // nil unless it speaks autopush; it then has no topics of its own
}

func (rd *reader) Topics() string     { return rd.list }
func (rd *reader) Expires() time.Time { return rd.caller.Expires() }

// Holds also fails once a withheld topic is permitted, so that the phone connects again and gets it.
func (rd *reader) Holds() bool {
	if rd.session != nil {
		return rd.session.Holds()
	}
	return rd.server.access.Snapshot().Allows(rd.caller, acl.Read, rd.topics...) && !slices.ContainsFunc(rd.withheld, rd.mayRead)
}

// reviewStreams ends the streams that a change to the accounts has cut off.
func (s *Server) reviewStreams(c *acl.Change) {
	affected := func(rd *reader) bool {
		if len(rd.topics) == 0 { // it has not said up front which rules it rests on
			return true
		}
		return c.Affects(rd.caller, rd.topics...) || len(rd.withheld) > 0 && c.Affects(rd.caller, rd.withheld...)
	}
	if names := c.Affected(); slices.Contains(names, acl.Everyone) {
		s.streams.ReviewIf(affected)
	} else {
		s.streams.ReviewAccounts(names, affected)
	}
}

// Wants checks the endpoint's owner for each push, since an endpoint can get one while an
// anonymous stream is open on it.
func (rd *reader) Wants(m *broker.Message) bool {
	step, how := trace.Sent, " to"
	if !rd.filter.passes(m) {
		step, how = trace.Withheld, " by a filter from"
	} else if m.Push && (!rd.receives(m.Topic) || m.Seq <= rd.began && slices.Contains(rd.foreign, m.Topic)) {
		step, how = trace.Withheld, " since the endpoint has another owner, from"
	}
	if rd.server.tracer.Active() {
		rd.server.tracer.Note(m.Topic, step, string(m.ID)+how+" "+traceName(rd.caller.Owner()))
	}
	if step != trace.Sent && rd.meter != nil {
		rd.meter(len(m.Encoded())) // it was read from the store all the same
	}
	return step == trace.Sent
}

func (rd *reader) receives(endpoint topic.Name) bool {
	return !rd.server.config.UnifiedPush.Ownership || rd.server.access.Receives(rd.caller, endpoint)
}

// received returns the topics whose pushes the reader gets. Another's endpoint
// is left out in silence: a 403 would fail a phone's whole connection.
func (rd *reader) received() []topic.Name {
	return slices.DeleteFunc(slices.Clone(rd.topics), func(name topic.Name) bool {
		return !rd.server.isEndpoint(name) || !rd.receives(name)
	})
}

func (rd *reader) noteForeign(received []topic.Name) {
	rd.began = rd.server.broker.Head()
	for _, name := range rd.topics {
		if rd.server.isEndpoint(name) && !slices.Contains(received, name) {
			rd.foreign = append(rd.foreign, name)
		}
	}
}

// peeks reports whether the reader is an admin, whose looking must change nothing.
func (rd *reader) peeks() bool { return rd.server.access.Snapshot().OfAdmin(rd.caller) }

// endpoints returns the endpoints that count as read by this reader.
func (rd *reader) endpoints() []topic.Name {
	if rd.peeks() {
		return nil
	}
	return rd.received()
}

// isPhone reports whether the reader counts against its account's limit for phones, not
// the visitor's limit on streams: thousands of phones may share one address and account.
func (rd *reader) isPhone() bool {
	return rd.caller.LoggedIn() && slices.ContainsFunc(rd.topics, rd.server.isEndpoint)
}

// isFree reports whether a phone reads only endpoints, unfiltered, and so pays for no request.
func (rd *reader) isFree() bool {
	isOrdinary := func(name topic.Name) bool { return !rd.server.isEndpoint(name) }
	return rd.isPhone() && rd.filter == nil && !slices.ContainsFunc(rd.topics, isOrdinary)
}

// admitRead pays for the request and checks access to every topic.
func (s *Server) admitRead(r *api.Request) (*reader, error) {
	s.checkIOSOrigin(r)
	// A copy, so that an open stream does not keep the request line and its credentials.
	rd := &reader{server: s, caller: r.Visitor.Caller, list: strings.Clone(r.TopicList)}
	var err, badFilter error
	if rd.topics, err = splitTopics(s.config, rd.withhold()); err != nil {
		return nil, err
	}
	rd.filter, badFilter = filterOf(r)
	switch {
	case rd.isFree():
	case rd.isPhone() && rd.filter == nil && !r.Flag(paramPoll, false):
		err = s.budgets.PhoneRequest(r.Visitor, rd.topics[slices.IndexFunc(rd.topics, s.isEndpoint)])
	default:
		err = s.budgets.Request(r.Visitor)
	}
	if err != nil {
		return nil, err
	}
	if !rd.Holds() {
		return nil, api.ErrForbidden
	}
	return rd, badFilter
}

// checkAccess tells an app whether it could subscribe. It is not a read.
func (s *Server) checkAccess(r *api.Request) error {
	switch rd, err := s.admitRead(r); {
	case err != nil:
		return err
	case len(rd.withheld) > 0:
		return api.ErrForbidden
	}
	return r.ReplySuccess()
}

func (s *Server) subscribe(format stream.Format) api.Handler {
	return func(r *api.Request) (err error) {
		rd, err := s.admitRead(r)
		if err != nil {
			return err
		}
		req := stream.Request[*reader]{Format: format, Poll: r.Flag(paramPoll, false), Grant: rd}
		if !req.Poll && s.phase.Load() == shedding {
			return errDraining
		}
		if req.Query.Since, err = sinceOf(r, req.Poll); err != nil {
			return err
		}
		if req.Poll && !rd.isFree() && !r.Visitor.Exempt() {
			if rd.meter, err = pollMeter(s.budgets, r.Visitor); err != nil {
				return err
			}
			req.Meter = rd.meter
		}
		if err := format.Check(r.Writer, r.Request); err != nil {
			return err
		}
		if rd.seat, err = s.budgets.Subscribe(r.Visitor, rd.isPhone()); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				s.budgets.Unsubscribe(rd.seat)
				rd.noteEnd()
				rd.presence.Leave()
			}
		}()
		if err := rd.attend(r, &req); err != nil {
			return err
		}
		if err := rd.payForTopics(r.Visitor); err != nil {
			return err
		}
		if err := s.claim(rd); err != nil {
			return err
		}
		req.Query.Scheduled = r.Flag(paramScheduled, false)
		req.Query.Topics, req.Query.Endpoints, req.Query.Peek = rd.topics, rd.received(), rd.peeks()
		req.Query.Partial = rd.filter != nil
		rd.noteForeign(req.Query.Endpoints)
		rd.traceAll("a read began, by")
		rd.noteBeginning(format, req.Poll)
		if req.Poll {
			rd.noteProgress(r, true)
		}
		if err = s.streams.Serve(r.Writer, r.Request, req); err == nil && !req.Poll {
			rd.noteProgress(r, false)
		}
		return err
	}
}

func sinceOf(r *api.Request, poll bool) (since broker.Since, err error) {
	switch text := r.Param(paramSince); {
	case text != "":
		if since, err = broker.ParseSince(text, time.Now()); err != nil {
			return since, errSince.Because(err)
		}
	case poll:
		since = broker.SinceAll
	}
	return since, nil
}

// payForTopics charges for new topics and for first reads of endpoints. Another owner's
// endpoint costs as much as a first read, so that the budget does not show that it exists.
func (rd *reader) payForTopics(v acl.Visitor) error {
	s, endpoints, first := rd.server, 0, 0
	for _, name := range rd.topics {
		if !s.isEndpoint(name) {
			if err := s.payForTopic(v, name); err != nil {
				return err
			}
		} else if endpoints++; !s.broker.WasRead(name) || !rd.receives(name) {
			first++
		}
	}
	if endpoints == 0 || rd.peeks() {
		return nil
	}
	return s.budgets.ReadEndpoints(v, first)
}

// claim makes each reader the owner of its endpoints that have none.
func (s *Server) claim(readers ...*reader) error {
	if !s.config.UnifiedPush.Ownership {
		return nil
	}
	var claims []acl.Claim
	for _, rd := range readers {
		for _, name := range rd.endpoints() {
			claims = append(claims, acl.Claim{Caller: rd.caller, Endpoint: name})
		}
	}
	if err := s.access.Claim(claims...); err != nil {
		return fmt.Errorf("%w: %w", broker.ErrUnavailable, err)
	}
	return nil
}

// splitTopics splits a list that a route has matched, and merges repeats.
func splitTopics(c *config.Config, list string) ([]topic.Name, error) {
	var names []topic.Name
	for text := range strings.SplitSeq(list, ",") {
		switch name := topic.Name(text); {
		case api.Disallowed(c, name):
			return nil, api.ErrTopicDisallowed
		case slices.Contains(names, name):
		case len(names) == maxTopicsPerRead:
			return nil, errTooManyTopics
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// pollMeter charges a poll to the visitor's bandwidth. A poll that has begun is
// sent whole, and may overdraw it.
func pollMeter(budgets *acl.Budgets, v acl.Visitor) (func(bytes int), error) {
	pay := func(bytes int) { _ = budgets.Transfer(v.Payer(), int64(bytes), math.MaxInt64) }
	if bandwidth := budgets.Quota(v.User()).Attachments.Bandwidth; bandwidth > 0 { // 0 only forbids uploads
		return pay, budgets.CanTransfer(v.Payer(), 1, bandwidth)
	}
	return nil, nil
}

func (rd *reader) ended(why stream.End) {
	rd.server.budgets.Unsubscribe(rd.seat)
	rd.noteEnd()
	rd.presence.Leave()
	if rd.session != nil {
		rd.session.Ended(why)
	}
	if why != "" {
		rd.traceAll("a stream ended (" + string(why) + "), of")
		rd.server.metrics.Ended(string(why))
		rd.server.log.Debug("A stream ended", "tag", "subscribe", "reason", string(why))
	}
}
