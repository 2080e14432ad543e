package invite

import (
	"context"
	"crypto/subtle"
	"net/url"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// A phone's progress is kept in its device's record. So the page may ask any node, and
// a restart sends no second welcome. That costs each device three writes, once.

// awaited returns the caller if it is an invited device that has steps left, or else nil.
func (h *Handlers) awaited(c acl.Caller) *acl.User {
	user := h.Access.Snapshot().User(c.Name())
	if user == nil || user.Device == nil || !user.Device.Invitation.Accepted {
		return nil
	}
	if p := user.Device.Invitation.Progress; p.Connected && p.Arrived && p.Registered {
		return nil
	}
	return user
}

// NoteRead is told of each read: once a stream is open, since its app asks for nothing
// older, and just before a poll is answered. The first that names the device's own topic
// is sent the welcome.
func (h *Handlers) NoteRead(ctx context.Context, c acl.Caller, topics []topic.Name, poll bool) error {
	user := h.awaited(c)
	if user == nil {
		return nil
	}
	i, shared := user.Device.Invitation, sharedTopics(user)
	var seen acl.Progress
	seen.Registered = slices.ContainsFunc(topics, func(name topic.Name) bool {
		return h.Config.UnifiedPush.Topics.Matches(name) && name != user.SyncTopic && !slices.Contains(shared, name)
	})
	if !i.Progress.Connected && slices.Contains(topics, user.SyncTopic) {
		if err := h.Publish(ctx, user.Name, user.SyncTopic, h.welcome(user)); err != nil {
			return err
		}
		seen.Connected, seen.Arrived = true, poll // the iOS app, which polls, fetches no icon
	}
	return h.advance(user, seen)
}

// Note is told what an autopush client has done. That protocol can carry no welcome, so its first ack stands for one.
func (h *Handlers) Note(c acl.Caller, seen acl.Progress) error {
	if user := h.awaited(c); user != nil {
		return h.advance(user, seen)
	}
	return nil
}

// welcome has an icon that no other message has. The Android app fetches it unasked, which is the receipt.
func (h *Handlers) welcome(u *acl.User) broker.Content {
	receipt := url.Values{"device": {u.Name}, "receipt": {u.Device.Invitation.Receipt}}
	return broker.Content{
		Event: broker.EventMessage, SequenceID: "welcome", // should two reads come at once, the app shows one
		Title: "Notifications work", Text: "This phone is set up. Go back to the invitation for the last step.",
		Icon: h.Config.BaseURL.String() + root + "icon.png?" + receipt.Encode(),
	}
}

// showIcon answers alike whether the receipt is good or not.
func (h *Handlers) showIcon(r *api.Request) error {
	user := h.Access.Snapshot().User(r.QueryValue("device"))
	if user != nil && user.Device != nil && user.Device.Invitation.Accepted &&
		subtle.ConstantTimeCompare([]byte(user.Device.Invitation.Receipt), []byte(r.QueryValue("receipt"))) == 1 {
		if err := h.advance(user, acl.Progress{Arrived: true}); err != nil {
			return err
		}
	}
	return serve(r, "/static/inbox/icon.png")
}

// advance stores what is new, unless the device has been invited again meanwhile.
func (h *Handlers) advance(user *acl.User, seen acl.Progress) error {
	with := func(p acl.Progress) acl.Progress {
		return acl.Progress{Connected: p.Connected || seen.Connected, Arrived: p.Arrived || seen.Arrived, Registered: p.Registered || seen.Registered}
	}
	known := user.Device.Invitation
	if with(known.Progress) == known.Progress {
		return nil
	}
	return h.Access.ChangeDevice(acl.DeviceOrder{Name: user.Name}, func(u *acl.User) error {
		if i := &u.Device.Invitation; i.Hash == known.Hash {
			i.Progress = with(i.Progress)
		}
		return nil
	})
}
