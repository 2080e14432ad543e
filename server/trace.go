package server

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// Tracer returns the means to watch a topic.
func (s *Server) Tracer() *trace.Tracer { return s.tracer }

// Describe says how a topic stands, for the start of a trace.
func (s *Server) Describe(name topic.Name) string {
	state := english.Plural(s.broker.Subscribers(name), "open stream", "")
	switch {
	case !s.isEndpoint(name):
		return "an ordinary topic, with " + state
	case !s.broker.WasRead(name):
		return "an endpoint that no phone has read yet"
	}
	return "an endpoint with " + state
}

// traceRefusal covers every request that names topics in its path.
func (s *Server) traceRefusal(r *api.Request, route *api.Route, err error) {
	if !s.tracer.Active() {
		return
	}
	names, _ := splitTopics(s.config, r.TopicList)
	for _, name := range names {
		s.tracer.Note(name, trace.Refused, fmt.Sprintf("%s %s by %s: %s", knownMethod(r.Method), route.Path, traceName(r.Visitor.Name()), reason(err)))
	}
}

// traceName puts words in place of the name that stands for everyone.
func traceName(user string) string {
	if user == acl.Everyone {
		return "someone with no login"
	}
	return user
}

// span rounds to the largest unit that fits about twice.
func span(d time.Duration) string {
	unit, name := time.Second, "second"
	switch d = max(0, d.Round(time.Second)); {
	case d > 47*time.Hour:
		unit, name = 24*time.Hour, "day"
	case d > 119*time.Minute:
		unit, name = time.Hour, "hour"
	case d > 110*time.Second:
		unit, name = time.Minute, "minute"
	}
	return english.Plural(int(d.Round(unit)/unit), name, "")
}

func reason(err error) string {
	e := api.Public(err)
	return fmt.Sprintf("%s (%d)", e.Text, e.Code)
}

func (s *Server) traceAcceptance(to target, p *broker.Publication) {
	if s.tracer.Active() {
		kind := "an ordinary message"
		if p.Message.Push {
			kind = "a push"
		}
		s.tracer.Note(to.topic, trace.Accepted, fmt.Sprintf("%s of %s from %s", kind, english.Plural(len(p.Message.Text), "byte", ""), traceName(to.visitor.Name())))
	}
}

// traceCommit says where an accepted message is now.
func (s *Server) traceCommit(p *broker.Publication) {
	if !s.tracer.Active() {
		return
	}
	m := p.Message
	note := func(step trace.Step, detail string) { s.tracer.Note(m.Topic, step, string(m.ID)+" "+detail) }
	// A span, not a time of day, since whoever reads the line may be in another time zone.
	in := func(unix int64) string { return "in " + span(time.Until(time.Unix(unix, 0))) }
	if p.Repeat {
		s.tracer.Note(m.Topic, trace.Withheld, "the homeserver sent this event before")
		return
	}
	if m.Expires != 0 && m.Push && p.Wait > p.TTL && s.broker.WasRead(m.Topic) {
		note(trace.Stored, "until it expires "+in(m.Expires)+", or "+in(m.Time+int64(p.Wait/time.Second))+" if it has not arrived")
	} else if m.Expires != 0 {
		note(trace.Stored, "until it expires "+in(m.Expires))
	}
	switch {
	case !p.Due.IsZero():
		note(trace.Waiting, "until it is due "+in(m.Time))
	case s.broker.Subscribers(m.Topic) > 0:
	case m.Expires == 0:
		note(trace.Withheld, "is gone: it was not to be stored, and no stream is open")
	case m.Push && !s.broker.WasRead(m.Topic):
		note(trace.Waiting, "for the endpoint's first read")
	default:
		note(trace.Waiting, "for a reader: no stream is open")
	}
}

func (rd *reader) traceAll(what string) {
	if rd.server.tracer.Active() {
		for _, name := range rd.topics {
			rd.server.tracer.Note(name, trace.Reader, what+" "+traceName(rd.caller.Owner()))
		}
	}
}
