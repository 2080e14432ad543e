// Package standin plays Apple's APNs, Google's FCM and a SOCKS5 proxy on the
// loopback interface, for tests and the benchmark. The providers refuse what
// their documentation forbids, even where the real ones may be lenient.
package standin

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

// An Option changes how the providers behave.
type Option int

// OneStream lets each APNs connection carry one request at a time, as Apple
// does until it has seen a valid token.
const OneStream Option = 1

// Cloud is both providers under one certificate, valid for 127.0.0.1 and localhost.
type Cloud struct {
	APNs   *APNs
	FCM    *FCM
	CAFile string // for another process's SSL_CERT_FILE
	Roots  *x509.CertPool
}

// Start serves both providers. Their keys go into a new folder within dir, so
// that they overwrite nobody else's certificates.
func Start(dir string, options ...Option) (*Cloud, error) {
	folder, err := os.MkdirTemp(dir, "standin")
	if err != nil {
		return nil, err
	}
	files, err := testcert.Write(folder)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	if err != nil {
		return nil, err
	}
	maxStreams := 1000
	if slices.Contains(options, OneStream) {
		maxStreams = 1
	}
	apns, err := startAPNs(folder, certificate, maxStreams)
	if err != nil {
		return nil, err
	}
	fcm, err := startFCM(folder, certificate)
	if err != nil {
		apns.server.close()
		return nil, err
	}
	return &Cloud{APNs: apns, FCM: fcm, CAFile: files.CA, Roots: files.Trust.RootCAs}, nil
}

// Close drops every connection, stalled ones too. It may be called again.
func (c *Cloud) Close() {
	c.APNs.server.close()
	c.FCM.server.close()
}

// PushApp returns an entry for tacet's push-apps list as a one-line YAML
// mapping. Each extra is a further field, such as "profile: background".
func (c *Cloud) PushApp(id string, extra ...string) string {
	a, f := c.APNs, c.FCM
	fields := append([]string{
		fmt.Sprintf("id: %q", id),
		fmt.Sprintf("apns: {key-file: %q, key-id: %q, team-id: %q, topic: %q, environment: production, url: %q}",
			a.KeyFile, a.KeyID, a.TeamID, a.Topic, a.URL),
		fmt.Sprintf("fcm: {key-file: %q, url: %q}", f.KeyFile, f.URL),
	}, extra...)
	return "{" + strings.Join(fields, ", ") + "}"
}

func privateKeyPEM(key any) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(key))})
}
