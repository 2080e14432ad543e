package standin

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/tacet-push/tacet/internal/must"
)

const devicePath = "/3/device/"

// APNs stands in for Apple's push service, for one key and one app.
type APNs struct {
	URL, KeyFile, KeyID, TeamID, Topic string

	recorder
	server  *server
	key     *ecdsa.PrivateKey
	devices sync.Map // a set of tokens in hex
	scripts scripts
}

func startAPNs(folder string, certificate tls.Certificate, maxStreams int) (_ *APNs, err error) {
	key := must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	a := &APNs{KeyFile: filepath.Join(folder, "apns.p8"), KeyID: "STANDINKEY", TeamID: "STANDINORG", Topic: "org.example.standin", key: key}
	if err := os.WriteFile(a.KeyFile, privateKeyPEM(key), 0o600); err != nil {
		return nil, err
	}
	if a.server, err = listen(); err != nil {
		return nil, err
	}
	a.URL = a.server.url
	a.server.http.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: maxStreams}
	a.server.serve(certificate, a.handle, func(ctx context.Context) context.Context {
		a.connections.Add(1)
		return context.WithValue(ctx, connectionKey{}, new(apnsConnection))
	})
	return a, nil
}

// NewDevice registers a 32-byte token. Any other gets BadDeviceToken.
func (a *APNs) NewDevice() []byte {
	token := make([]byte, 32)
	rand.Read(token)
	a.devices.Store(hex.EncodeToString(token), true)
	return token
}

// Script queues replies for the next requests to a token that pass all checks.
func (a *APNs) Script(token []byte, replies ...Reply) {
	a.scripts.add(hex.EncodeToString(token), replies)
}

func (a *APNs) handle(w http.ResponseWriter, r *http.Request) {
	payload := readBody(r)
	token := strings.ToLower(strings.TrimPrefix(r.URL.Path, devicePath))
	reply := a.scripts.next(token, a.check(r, token, payload))
	a.record(token, r.Header, payload, reply)

	var body object
	if !reply.succeeds() {
		body = object{"reason": reply.Reason}
	}
	if reply.status() == http.StatusGone {
		body["timestamp"] = a.now().UnixMilli()
	}
	w.Header().Set("apns-id", cmp.Or(r.Header.Get("apns-id"), strings.ToUpper(uuid.NewString())))
	reply.write(w, r, body)
}

// check returns the first refusal. Apple does not document its own order.
func (a *APNs) check(r *http.Request, token string, payload []byte) *Reply {
	switch {
	case r.ProtoMajor != 2:
		return &Reply{Status: http.StatusHTTPVersionNotSupported, Raw: "APNs speaks only HTTP/2", GoAway: true}
	case r.Method != http.MethodPost:
		return refuse(http.StatusMethodNotAllowed, "MethodNotAllowed")
	case !strings.HasPrefix(r.URL.Path, devicePath) || strings.Contains(token, "/") || r.URL.RawQuery != "":
		return refuse(http.StatusNotFound, "BadPath")
	case token == "":
		return refuse(http.StatusBadRequest, "MissingDeviceToken")
	}
	if refusal := cmp.Or(a.authorise(r), a.checkHeaders(r.Header), checkPayload(r.Header, payload)); refusal != nil {
		return refusal
	}
	if _, known := a.devices.Load(token); !known {
		return refuse(http.StatusBadRequest, "BadDeviceToken")
	}
	return nil
}
