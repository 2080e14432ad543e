package upstream

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

const (
	fcmScope      = "https://www.googleapis.com/auth/firebase.messaging"
	fcmErrorType  = "type.googleapis.com/google.firebase.fcm.v1.FcmError"
	renewEarlyBy  = 5 * time.Minute
	fcmQuotaWait  = time.Minute      // Google's least after a 429
	fcmOutageWait = 10 * time.Second // and after any other failure that names no time
)

// An fcmMessage is the "message" of a request to FCM.
type fcmMessage struct {
	Token        string      `json:"token,omitempty"`
	Topic        string      `json:"topic,omitempty"`
	Data         fcmData     `json:"data"`
	Notification *alert      `json:"notification,omitempty"`
	Android      fcmAndroid  `json:"android"`
	APNs         *fcmToApple `json:"apns,omitempty"`
}

// fcmData has every key that a wake may hold.
type fcmData struct {
	Wake string `json:"wake,omitempty"`
	matrixFields
	ntfyFields

	ContentAvailable string `json:"content_available,omitempty"` // Marmot's
}

type fcmAndroid struct {
	Priority     string `json:"priority"`
	CollapseKey  string `json:"collapse_key,omitempty"`
	TTL          string `json:"ttl,omitempty"`
	Notification struct {
		Tag string `json:"tag"`
	} `json:"notification,omitzero"`
}

// An fcmSender speaks for one Firebase project.
type fcmSender struct {
	link       string
	account    jwt.Config
	pool       *Pool
	credential credential
}

func newFCM(settings config.FCM, network Network) (*fcmSender, error) {
	data, err := smallfile.ReadKey(settings.KeyFile)
	if err != nil {
		return nil, err
	}
	var file struct {
		Project  string `json:"project_id"`
		Email    string `json:"client_email"`
		Key      string `json:"private_key"`
		KeyID    string `json:"private_key_id"`
		TokenURI string `json:"token_uri"`
	}
	if err := lenient.JSON(data, &file); errors.Is(err, lenient.ErrEmpty) {
		return nil, errors.New("the file is empty; download the service account's JSON key again")
	} else if err != nil {
		return nil, fmt.Errorf("it is not a service account's JSON key: %w", err)
	}
	if file.Project == "" || file.Email == "" {
		return nil, errors.New("it is not a service account's JSON key, with project_id and client_email; google-services.json is the app's file, not the server's")
	}
	if block, _ := pem.Decode([]byte(file.Key)); block == nil || !isPrivateKey(block.Bytes) {
		return nil, errors.New("its private_key is not a key in PEM form; download the file again")
	}
	s := &fcmSender{
		link: settings.URL.String() + "/v1/projects/" + url.PathEscape(file.Project) + "/messages:send",
		pool: network.newProviderPool(),
		account: jwt.Config{
			Email: file.Email, PrivateKey: []byte(file.Key), PrivateKeyID: file.KeyID, Scopes: []string{fcmScope},
			TokenURL: cmp.Or(file.TokenURI, "https://oauth2.googleapis.com/token"),
		},
	}
	s.credential.issue = s.exchange
	return s, nil
}

func isPrivateKey(der []byte) bool {
	_, err8 := x509.ParsePKCS8PrivateKey(der)
	_, err1 := x509.ParsePKCS1PrivateKey(der)
	return err8 == nil || err1 == nil
}

// An oauthTrip gives x/oauth2's request the context that it leaves out, and keeps
// the error that it flattens.
type oauthTrip struct {
	ctx  context.Context
	pool *Pool
	err  error
}

func (t *oauthTrip) RoundTrip(request *http.Request) (response *http.Response, _ error) {
	response, t.err = t.pool.RoundTrip(request.WithContext(t.ctx))
	return response, t.err
}

// exchange trades the service account's signature for an access token.
func (s *fcmSender) exchange(ctx context.Context) (string, time.Time, Outcome) {
	trip := &oauthTrip{ctx: ctx, pool: s.pool}
	token, err := s.account.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, clientOn(trip))).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		var body struct{ Error string }
		_ = json.Unmarshal(refusal.Body, &body) // the status is enough
		o := Answered(refusal.Response, body.Error)
		o.Reason = "Google gave no access token: " + o.Reason
		return "", time.Time{}, o
	} else if err != nil || token.AccessToken == "" {
		return "", time.Time{}, Unanswered(trip.err)
	}
	life := time.Until(token.Expiry)
	return token.AccessToken, time.Now().Add(max(life-renewEarlyBy, life/2, 0)), Outcome{Class: Sent}
}

func (s *fcmSender) send(ctx context.Context, m fcmMessage) Outcome {
	bearer, failure := s.credential.get(ctx)
	if bearer == "" {
		return failure
	}
	request, _ := json.Marshal(map[string]fcmMessage{"message": m}) // strings always encode
	response, body, err := s.pool.call(ctx, http.MethodPost, s.link, bearer, http.Header{"Content-Type": {"application/json"}}, request)
	if err != nil {
		o := Unanswered(err)
		o.firstWait = fcmOutageWait
		return o
	}
	code, blamesOther := readFCMError(body)
	o := Answered(&response, code)
	switch status := response.StatusCode; {
	case code == "UNREGISTERED" && m.Token != "":
		o.Class = Dead
	case code == "INVALID_ARGUMENT" && m.Token != "" && !blamesOther:
		o.Class = Suspect
	case status == http.StatusBadRequest:
		o.Class = Bug
	case status == http.StatusUnauthorized && code == "":
		s.credential.giveUp(bearer, func() bool { return true })
		o.Class = Reauth
	case status == http.StatusTooManyRequests:
		o.firstWait = fcmQuotaWait
	case o.Class == Later && o.wait == 0:
		o.firstWait = fcmOutageWait
	}
	return o
}

// readFCMError returns FCM's own code, and whether a field other than the token is blamed.
func readFCMError(body []byte) (code string, blamesOther bool) {
	var answer struct {
		Error struct {
			Details []struct {
				Type            string `json:"@type"`
				ErrorCode       string
				FieldViolations []struct{ Field string }
			}
		}
	}
	_ = json.Unmarshal(body, &answer) // without it, the status decides
	for _, detail := range answer.Error.Details {
		if detail.Type == fcmErrorType {
			code = detail.ErrorCode
		}
		for _, violation := range detail.FieldViolations {
			blamesOther = blamesOther || violation.Field != "message.token"
		}
	}
	return code, blamesOther
}

func (s *fcmSender) probe(ctx context.Context) Outcome {
	_, o := s.credential.get(ctx)
	return o
}
