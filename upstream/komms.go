package upstream

import (
	"encoding/hex"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/komms"
)

// A kommsPayload is one of the two static wakes of Komms, whose apps ignore any other.
type kommsPayload struct {
	visible    bool
	collapse   string
	registered time.Time
	retired    func()
}

// Serves reports whether an app in push-apps can wake a target.
func (s Senders) Serves(t komms.Target) bool {
	_, _, err := s.route(t)
	return err == nil
}

// Accepted reports whether a target's provider has lately accepted a wake for its token.
func (s Senders) Accepted(t komms.Target) bool {
	app, d, err := s.route(t)
	if err != nil {
		return false
	}
	lane := app.lane(d)
	return lane.shareOf(lane.digest(*d.token)) == lane.proven
}

// WakeForKomms queues a wake for a target that was registered at some time. If its
// token is dead, retired is called, now or later. It fails with ErrRetired, or if Serves is false.
func (s Senders) WakeForKomms(t komms.Target, registered time.Time, retired func()) error {
	app, d, err := s.route(t)
	if err != nil {
		return err
	}
	p := kommsPayload{visible: t.Profile == komms.Visible, registered: registered, retired: retired}
	collapse := app.lane(d).digest(p.kind() + *d.token)
	p.collapse = hex.EncodeToString(collapse[:])
	if err = app.wake(d, p); err != nil {
		retired() // after route, the only possible error is ErrRetired
	}
	return err
}

// route takes the app with the lowest ID if several fit.
func (s Senders) route(t komms.Target) (found *App, d Device, err error) {
	for _, a := range s.Apps {
		if a.serves(t) && (found == nil || a.settings.ID < found.settings.ID) {
			found = a
		}
	}
	switch token, notHex := hex.AppendDecode(nil, t.Token); {
	case found == nil:
		err = errPlatform
	case t.Platform == komms.FCM:
		d, err = FCMDevice(string(t.Token))
	case notHex == nil && len(token) >= shortestAPNsToken:
		d, err = APNsDevice(token)
	default:
		d, err = APNsDevice(t.Token)
	}
	return found, d, err
}

// serves ignores the environment for FCM, which has no sandbox.
func (a *App) serves(t komms.Target) bool {
	switch s := &a.settings; {
	case t.Profile == komms.Visible && s.Profile == config.ProfileBackground:
		return false
	case t.Platform == komms.FCM:
		return a.fcm != nil && (t.App == s.ID || t.App == s.APNs.Topic)
	default:
		return a.apns != nil && t.App == s.APNs.Topic && s.APNs.Sandbox == (t.Environment == komms.Development)
	}
}

// kind differs by profile, so that a visible wake is never merged into a silent one.
func (p kommsPayload) kind() string {
	if p.visible {
		return "komms visible"
	}
	return "komms background"
}

func (p kommsPayload) plan(a *App) Wake {
	return Wake{Window: a.settings.Window, Kind: p.kind(), Registered: p.registered, Retired: p.retired}
}

func (p kommsPayload) apns(a *App) apnsMessage {
	m := apnsMessage{APS: aps{ContentAvailable: 1}, collapseID: p.collapse, unstored: true}
	if p.visible {
		m.APS.Alert, m.APS.Sound = new(a.alert()), "default"
	}
	return m
}

func (p kommsPayload) fcm(a *App) fcmMessage {
	m := fcmMessage{Data: fcmData{Wake: "1"}, Android: fcmAndroid{Priority: "NORMAL", CollapseKey: p.collapse, TTL: "60s"}}
	if p.visible {
		m.Notification, m.Android.Priority, m.Android.Notification.Tag = new(a.alert()), "HIGH", p.collapse
	}
	return m
}
