package upstream

import (
	"cmp"

	"github.com/tacet-push/tacet/config"
)

// A marmotPayload has no fields, because a Marmot trigger says only whom to wake.
type marmotPayload struct{}

// WakeMarmotAPNs wakes an iPhone. It fails if the app has no key for APNs, or the
// token is malformed or retired.
func (a *App) WakeMarmotAPNs(token []byte) error { return a.wakeForMarmot(APNsDevice(token)) }

// WakeMarmotFCM is the same for Android.
func (a *App) WakeMarmotFCM(token string) error { return a.wakeForMarmot(FCMDevice(token)) }

func (a *App) wakeForMarmot(d Device, err error) error {
	if err != nil {
		return err
	}
	return a.wake(d, marmotPayload{})
}

// plan makes the wake brief. Marmot's specification asks for that, and a trigger does
// not say when its token was sealed, so a token that works again looks like the dead one.
func (marmotPayload) plan(a *App) Wake {
	return Wake{Kind: "marmot", Window: a.settings.Window, brief: true}
}

// profile defaults to the silent push that MIP-05 calls for.
func (marmotPayload) profile(a *App) config.Profile {
	return cmp.Or(a.settings.Profile, config.ProfileBackground)
}

func (p marmotPayload) apns(a *App) apnsMessage {
	return apnsMessage{APS: apsFor(p.profile(a), a.alert())}
}

// fcm is urgent under every profile, as Marmot's apps expect: they fetch the message and show it.
func (p marmotPayload) fcm(a *App) fcmMessage {
	m := fcmMessage{Data: fcmData{ContentAvailable: "true"}, Android: fcmAndroid{Priority: "high"}}
	if p.profile(a) == config.ProfileAlert {
		m.Notification = new(a.alert())
	}
	return m
}
