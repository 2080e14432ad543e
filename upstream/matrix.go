package upstream

import (
	"cmp"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/matrix"
)

type matrixFields struct {
	Room   matrix.RoomID   `json:"room_id,omitempty"`
	Event  matrix.EventID  `json:"event_id,omitempty"`
	Client matrix.ClientID `json:"pusher_notification_client_identifier,omitempty"`
	Secret matrix.ClientID `json:"cs,omitempty"`
}

// A matrixPayload is a homeserver's notification, with all taken out that the app's settings do not ask for.
type matrixPayload struct {
	matrixFields
	registered time.Time
	once       digest
}

// WakeForMatrix wakes the device that a push key names. It fails with ErrRetired,
// or if the key is no token of the app's providers.
func (a *App) WakeForMatrix(delivery matrix.Delivery) error {
	pushKey, w := delivery.PushKey, delivery.Wake
	d, err := APNsDevice(DecodeAPNs(pushKey))
	if err != nil || a.apns == nil {
		if d, err = FCMDevice(pushKey); err != nil || a.fcm == nil {
			return errToken
		}
	}
	if w.CountsOnly { // a generic alert would announce a message that is not there
		if lane := a.lane(d); lane.isRetired(&job{key: lane.digest(*d.token), Wake: Wake{Registered: w.Registered}}) {
			return ErrRetired
		}
		return nil
	}
	p := matrixPayload{matrixFields: matrixFields{Client: w.Client}, registered: w.Registered}
	if d.platform == PlatformFCM {
		p.Secret = w.Secret
	}
	if delivery.Once != "" {
		p.once = a.lane(d).digest(*d.token + "\x00" + p.account() + "\x00" + delivery.Once)
	}
	if a.settings.MatrixIDs {
		p.Room, p.Event = w.Room, w.Event
	}
	return a.wake(d, p)
}

// account keeps apart the wakes of an app's several logins on one device.
func (f matrixFields) account() string { return string(f.Client) + " " + string(f.Secret) }

func (p matrixPayload) plan(a *App) Wake {
	w := Wake{Kind: "matrix " + p.account(), Registered: p.registered, once: p.once}
	if !a.settings.MatrixIDs {
		w.Window = a.settings.Window
	}
	return w
}

// profile defaults to the one that lets a Matrix app fetch and show the message.
func (matrixPayload) profile(a *App) config.Profile {
	return cmp.Or(a.settings.Profile, config.ProfileMutableAlert)
}

func (p matrixPayload) apns(a *App) apnsMessage {
	return apnsMessage{APS: apsFor(p.profile(a), a.alert()), matrixFields: p.matrixFields}
}

func (p matrixPayload) fcm(a *App) fcmMessage {
	m := fcmMessage{Data: fcmData{Wake: "1", matrixFields: p.matrixFields}, Android: fcmAndroid{Priority: "high"}}
	switch p.profile(a) {
	case config.ProfileBackground:
		m.Android.Priority = "normal" // Android demotes an app whose urgent messages show nothing
	case config.ProfileAlert:
		m.Notification = new(a.alert())
	default:
	}
	return m
}
