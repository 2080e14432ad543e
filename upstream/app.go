package upstream

import (
	"context"
	"errors"
	"fmt"

	"github.com/tacet-push/tacet/config"
)

// errPlatform means that an app has no key for a device's provider.
var errPlatform = errors.New("the app has no key for this device's provider")

// An App is an entry of push-apps: one whose provider keys this server holds.
type App struct {
	settings          config.PushApp
	apns              *apnsSender // nil if it has no key for APNs
	fcm               *fcmSender  // nil if it has none for FCM
	apnsLane, fcmLane *Lane
}

// A payload is one protocol's form of a wake. Its bytes depend on nothing but the
// app's settings and the payload's own checked fields.
type payload interface {
	apns(*App) apnsMessage
	fcm(*App) fcmMessage
	// plan returns the wake without its destination and its Send.
	plan(*App) Wake
}

func (q *Queue) newApp(settings config.PushApp) (a *App, err error) {
	a = &App{settings: settings}
	if settings.APNs.KeyFile != "" {
		if a.apns, err = newAPNs(settings.APNs, q.Network); err != nil {
			return nil, fmt.Errorf("the key-file for apns: %w", err)
		}
		a.apnsLane = q.NewLane(PlatformAPNs, settings.ID)
	}
	if settings.FCM.KeyFile != "" {
		if a.fcm, err = newFCM(settings.FCM, q.Network); err != nil {
			return nil, fmt.Errorf("the key-file for fcm: %w", err)
		}
		a.fcmLane = q.NewLane(PlatformFCM, settings.ID)
	}
	return a, nil
}

// wake queues a wake for a device, and never waits. It fails with errPlatform or ErrRetired.
func (a *App) wake(d Device, p payload) error {
	lane, w := a.lane(d), p.plan(a)
	if lane == nil {
		return errPlatform
	}
	w.To = *d.token
	w.Send = func(ctx context.Context) Outcome {
		if d.platform == PlatformAPNs {
			return a.apns.send(ctx, *d.token, p.apns(a))
		}
		m := p.fcm(a)
		m.Token = *d.token
		return a.fcm.send(ctx, m)
	}
	return lane.Add(w)
}

func (a *App) lane(d Device) *Lane {
	switch d.platform {
	case PlatformAPNs:
		return a.apnsLane
	case PlatformFCM:
		return a.fcmLane
	default:
		return nil
	}
}

func (a *App) alert() alert { return alert{a.settings.Title, a.settings.Body} }
