package upstream

import "github.com/tacet-push/tacet/broker"

// Announce pings the relay for a committed message, and reports whether it did.
// A new unread count, or a cleared or deleted message, is left for the app's next poll, because every
// ping shows a notification. What is meant for another app, such as a push,
// pings only if upstream-topics lists its topic.
func (r *Relay) Announce(p *broker.Publication) bool {
	m, wanted := p.Message, !p.Opaque
	if len(r.settings.Topics) > 0 {
		wanted = r.settings.Topics.Matches(m.Topic)
	}
	if !wanted || p.CountOnly || m.Event != broker.EventMessage {
		return false
	}
	r.Ping(m.Topic, m.ID)
	return true
}

// Announce pings Firebase for a committed message or for another server's poll
// request, and reports whether it did.
func (f *Firebase) Announce(p *broker.Publication) bool {
	m := p.Message
	pollID, isPoll := broker.ParseID(m.PollID)
	if p.Opaque || p.NoFirebase || !isPoll && m.Event != broker.EventMessage {
		return false
	}
	f.Ping(m.Topic, m.ID, pollID)
	return true
}
