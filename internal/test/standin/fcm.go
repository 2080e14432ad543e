package standin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// FCM stands in for Firebase Cloud Messaging and for Google's OAuth endpoint.
type FCM struct {
	URL     string
	KeyFile string // a service account whose token_uri is the stand-in's
	Project string

	recorder
	server  *server
	devices sync.Map // a set of tokens
	scripts scripts

	keyID           string
	accessTokens    sync.Map // the expiry of each
	exchanges       atomic.Int64
	exchangeScripts scripts
}

func startFCM(folder string, certificate tls.Certificate) (*FCM, error) {
	s, err := listen()
	if err != nil {
		return nil, err
	}
	f := &FCM{URL: s.url, KeyFile: filepath.Join(folder, "fcm.json"), Project: "standin-project", server: s, keyID: rand.Text()}
	if err := f.writeServiceAccount(); err != nil {
		s.close()
		return nil, err
	}
	s.serve(certificate, f.handle, func(ctx context.Context) context.Context {
		f.connections.Add(1)
		return ctx
	})
	return f, nil
}

// NewDevice registers a token. Any other gets UNREGISTERED.
func (f *FCM) NewDevice() string {
	token := rand.Text() + ":APA91b-" + rand.Text() + "_" + rand.Text()
	f.devices.Store(token, true)
	return token
}

// Script queues replies for the next messages to a token or topic that pass all checks.
func (f *FCM) Script(tokenOrTopic string, replies ...Reply) { f.scripts.add(tokenOrTopic, replies) }

func (f *FCM) handle(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == exchangePath {
		f.exchange(w, r)
		return
	}
	body := readBody(r)
	message, fault := parseMessage(body)
	reply := f.scripts.next(message.target, f.check(r, message, fault))
	f.record(message.target, r.Header, body, reply)
	if reply.succeeds() {
		reply.write(w, r, object{"name": "projects/" + f.Project + "/messages/" + rand.Text()})
		return
	}
	reply.write(w, r, fcmError(reply))
}

func (f *FCM) check(r *http.Request, m message, fault string) *Reply {
	switch {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/projects/"+f.Project+"/messages:send":
		return refuse(http.StatusNotFound, "")
	case !f.authorised(r):
		return refuse(http.StatusUnauthorized, "")
	case !hasMediaType(r, "application/json"):
		return refuse(http.StatusBadRequest, "")
	case fault != "":
		return &Reply{Status: http.StatusBadRequest, Reason: "INVALID_ARGUMENT", BlameField: fault}
	}
	if _, known := f.devices.Load(m.target); m.toDevice && !known {
		return refuse(http.StatusNotFound, "UNREGISTERED")
	}
	return nil
}

var rpcStatuses = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
}

func fcmError(reply Reply) object {
	var details []object
	// This one comes first, to catch a sender that reads only the first detail.
	if reply.BlameField != "" {
		details = append(details, object{
			"@type":           "type.googleapis.com/google.rpc.BadRequest",
			"fieldViolations": []object{{"field": reply.BlameField, "description": "Invalid value"}},
		})
	}
	if reply.Reason != "" {
		details = append(details, object{"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": reply.Reason})
	}
	failure := object{"code": reply.Status, "message": http.StatusText(reply.Status), "status": cmp.Or(rpcStatuses[reply.Status], "UNKNOWN")}
	if details != nil {
		failure["details"] = details
	}
	return object{"error": failure}
}
