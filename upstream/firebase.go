package upstream

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	pollText = "New message"

	// The apps subscribe to these too. On the first, iOS polls all its topics; on
	// the second, Android restarts its service.
	pollTopic, pollInterval       = "~poll", 20 * time.Minute
	controlTopic, controlInterval = "~control", 3 * time.Hour
)

// ntfyFields are what a self-built ntfy app needs in order to fetch a message.
type ntfyFields struct {
	ID      broker.ID    `json:"id,omitempty"`
	Time    string       `json:"time,omitempty"`
	Event   broker.Event `json:"event,omitempty"`
	Topic   string       `json:"topic,omitempty"`
	Message string       `json:"message,omitempty"`
	PollID  broker.ID    `json:"poll_id,omitempty"`
}

// fcmToApple is what Firebase hands to APNs for an iPhone.
type fcmToApple struct {
	Headers struct {
		PushType string `json:"apns-push-type"`
		Priority string `json:"apns-priority"`
	} `json:"headers"`
	Payload struct {
		APS aps `json:"aps"`
		ntfyFields
	} `json:"payload"`
}

// Firebase wakes self-built ntfy apps, which subscribe there to their topics by name.
type Firebase struct {
	sender *fcmSender
	lane   *Lane
}

func (q *Queue) newFirebase(settings config.FCM) (*Firebase, error) {
	sender, err := newFCM(settings, q.Network)
	return &Firebase{sender, q.NewLane(PlatformFirebase, "firebase-key-file")}, err
}

// Ping asks a topic's apps to fetch a message. For another server's poll
// request, pollID is the message's ID on that server.
func (f *Firebase) Ping(name topic.Name, id, pollID broker.ID) {
	fields := ntfyFields{ID: id, Event: broker.EventPollRequest, Topic: string(name), Message: pollText, PollID: cmp.Or(pollID, id)}
	f.add(fields, aps{Alert: &alert{Body: pollText}, MutableContent: 1})
}

func (f *Firebase) add(fields ntfyFields, look aps) {
	fields.Time = strconv.FormatInt(time.Now().Unix(), 10)
	m := fcmMessage{Topic: fields.Topic, Data: fcmData{ntfyFields: fields}, Android: fcmAndroid{Priority: "high"}, APNs: new(fcmToApple)}
	m.APNs.Payload.APS, m.APNs.Payload.ntfyFields = look, fields
	m.APNs.Headers.PushType, m.APNs.Headers.Priority = "alert", "10"
	if look.Alert == nil {
		m.Android.Priority, m.APNs.Headers.PushType, m.APNs.Headers.Priority = "normal", "background", "5"
	}
	_ = f.lane.Add(Wake{To: m.Topic, Send: func(ctx context.Context) Outcome { return f.sender.send(ctx, m) }}) // a topic is never retired
}

// KeepAlive sends the apps their periodic nudges until ctx is done.
func (f *Firebase) KeepAlive(ctx context.Context) {
	poll, control := time.Tick(pollInterval), time.Tick(controlInterval)
	for {
		fields := ntfyFields{ID: broker.ID(rand.Text()[:broker.IDLength]), Event: broker.EventKeepalive}
		select {
		case <-ctx.Done():
			return
		case <-poll:
			fields.Topic = pollTopic
		case <-control:
			fields.Topic = controlTopic
		}
		f.add(fields, aps{ContentAvailable: 1})
	}
}
