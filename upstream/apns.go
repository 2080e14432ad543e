package upstream

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/sideshow/apns2"
	"github.com/sideshow/apns2/token"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// Apple refuses a provider token of more than an hour, and a change within 20 minutes.
const (
	providerTokenLife = 50 * time.Minute
	providerTokenRest = 20 * time.Minute
)

// An apnsMessage is a request to APNs without its device.
type apnsMessage struct {
	APS aps `json:"aps"`
	matrixFields

	collapseID string
	unstored   bool // Apple tries once, and keeps nothing for a device that is offline
}

type aps struct {
	Alert            *alert `json:"alert,omitempty"`
	Sound            string `json:"sound,omitempty"`
	ContentAvailable int    `json:"content-available,omitempty"`
	MutableContent   int    `json:"mutable-content,omitempty"`
}

// An alert is the same text for every wake of an app.
type alert struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
}

func apsFor(profile config.Profile, text alert) aps {
	switch profile {
	case config.ProfileBackground:
		return aps{ContentAvailable: 1}
	case config.ProfileAlert:
		return aps{Alert: &text, Sound: "default"}
	default:
		return aps{Alert: &text, Sound: "default", MutableContent: 1}
	}
}

// An apnsSender speaks for one app in one environment.
type apnsSender struct {
	settings   config.APNs
	pool       *Pool
	credential credential
	refused    time.Time // when a token was last given up early; under the credential's lock
}

func newAPNs(settings config.APNs, network Network) (*apnsSender, error) {
	pem, err := smallfile.ReadKey(settings.KeyFile)
	if err != nil {
		return nil, err
	}
	key, err := token.AuthKeyFromBytes(pem)
	if err != nil || key.Curve != elliptic.P256() {
		return nil, errors.New("it is not a P-256 key in PKCS #8; give the .p8 file as Apple issued it")
	}
	s := &apnsSender{settings: settings, pool: network.newProviderPool()}
	s.credential.issue = func(context.Context) (string, time.Time, Outcome) { return s.sign(key) }
	return s, nil
}

func (s *apnsSender) sign(key *ecdsa.PrivateKey) (string, time.Time, Outcome) {
	t := token.Token{AuthKey: key, KeyID: s.settings.KeyID, TeamID: s.settings.TeamID}
	if _, err := t.Generate(); err != nil {
		return "", time.Time{}, Outcome{Class: Config, Reason: "the key cannot sign"}
	}
	return t.Bearer, time.Now().Add(providerTokenLife), Outcome{}
}

// An apnsTrip carries one request of apns2's, and keeps what that would lose of
// the answer: the headers, and the status if the body is not JSON.
type apnsTrip struct {
	pool     *Pool
	bearer   string
	unstored bool // which apns2 cannot say
	response *http.Response
}

func (t *apnsTrip) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "bearer "+t.bearer)
	if t.unstored {
		request.Header.Set("Apns-Expiration", "0")
	}
	t.response, err = t.pool.RoundTrip(request)
	return t.response, err
}

func (s *apnsSender) send(ctx context.Context, device string, m apnsMessage) Outcome {
	bearer, failure := s.credential.get(ctx)
	if bearer == "" {
		return failure
	}
	n := &apns2.Notification{DeviceToken: device, Topic: s.settings.Topic, Payload: m, CollapseID: m.collapseID, PushType: apns2.PushTypeAlert, Priority: apns2.PriorityHigh}
	if m.APS.Alert == nil {
		n.PushType, n.Priority = apns2.PushTypeBackground, apns2.PriorityLow
	}
	trip := &apnsTrip{pool: s.pool, bearer: bearer, unstored: m.unstored}
	client := apns2.Client{Host: s.settings.URL.String(), HTTPClient: clientOn(trip)}
	answer, err := client.PushWithContext(ctx, n)
	if trip.response == nil {
		return Unanswered(err)
	}
	if answer == nil {
		answer = new(apns2.Response)
	}
	return s.classify(trip, answer)
}

func (s *apnsSender) classify(trip *apnsTrip, answer *apns2.Response) Outcome {
	o := Answered(trip.response, answer.Reason)
	switch answer.Reason {
	case apns2.ReasonBadDeviceToken, apns2.ReasonDeviceTokenNotForTopic:
		o.Class = Suspect
	case apns2.ReasonBadTopic, apns2.ReasonMissingTopic, apns2.ReasonTopicDisallowed:
	case apns2.ReasonIdleTimeout, apns2.ReasonShutdown, "UnrelatedKeyIdInToken":
		s.pool.reconnect()
		o.Class = Later
	case apns2.ReasonTooManyProviderTokenUpdates:
		o.everyone = true
	case apns2.ReasonExpiredProviderToken:
		o.Class = Reauth
		if !s.credential.giveUp(trip.bearer, s.mayRenewEarly) {
			o.Class, o.Reason = Config, o.Reason+", for a new token; check the clock"
		}
	default:
		switch trip.response.StatusCode {
		case http.StatusGone:
			o.Class, o.since = Dead, answer.Timestamp.Time
		case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge:
			o.Class = Bug
		}
	}
	return o
}

// mayRenewEarly keeps a wrong clock from costing a new token for each wake. Apple
// counts changes by connection, so the new token gets a new one.
func (s *apnsSender) mayRenewEarly() bool {
	if time.Since(s.refused) < providerTokenRest {
		return false
	}
	s.refused = time.Now()
	s.pool.reconnect()
	return true
}

// probe wakes a device that cannot exist. Apple looks at the key first.
func (s *apnsSender) probe(ctx context.Context) Outcome {
	o := s.send(ctx, strings.Repeat("0", 64), apnsMessage{APS: apsFor(config.ProfileBackground, alert{})})
	if o.Class == Suspect || o.Class == Dead {
		return Outcome{Class: Sent}
	}
	return o
}
