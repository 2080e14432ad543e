package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
)

const gatewayPath = "/_matrix/push/v1/notify"

// checkDiscovery asks what a Matrix app asks first, and reports whether base-url
// is worth walking further.
func (e *exam) checkDiscovery(ctx context.Context) bool {
	base, a := e.Settings.BaseURL, e.get(ctx, gatewayPath, io.ReadAll)
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](a.err); ok {
		e.note(aboutCertificate, Fault, "%s is not trusted: %v", base, bad.Err).
			cure("serve a current certificate for %s with its whole chain; for an authority of your own, set SSL_CERT_FILE", base.Host())
		return false
	}
	if a.status == 0 || a.status >= http.StatusBadGateway {
		e.note(aboutBaseURL, Fault, "%s does not lead to a server: there is %s", base, a).
			cure("check its scheme and port against listen-http and listen-https, or the proxy's upstream, and the firewall")
		return false
	}
	e.note(aboutBaseURL, Passed, "%s answers", base)
	if date, err := http.ParseTime(a.header.Get("Date")); err == nil {
		e.skew = e.Now().Sub(date)
	}
	if a.tls != nil {
		e.checkExpiry(a.tls.PeerCertificates[0])
	}

	const harm = "so Matrix apps silently send their pushes through a public gateway"
	switch {
	case a.redirects():
		e.note(aboutDiscovery, Fault, "%s is redirected to %.100q, and a push would not follow", gatewayPath, a.header.Get("Location")).
			cure("set base-url to the final origin, or exempt this path from the proxy's redirect")
		return false
	case a.status != http.StatusOK || !namesGateway(a.body):
		e.note(aboutDiscovery, Fault, "%s gets %s and no gateway, %s", gatewayPath, a, harm).
			cure("have the proxy pass this path to tacet, with no login, before any rule that sends /_matrix to the homeserver")
	default:
		e.note(aboutDiscovery, Passed, "Matrix apps will find the gateway")
	}
	return true
}

func namesGateway(body []byte) bool {
	var discovery struct{ UnifiedPush struct{ Gateway string } }
	return json.Unmarshal(body, &discovery) == nil && discovery.UnifiedPush.Gateway == "matrix"
}

// checkExpiry goes by the share of life that is left, as some certificates last only hours.
func (e *exam) checkExpiry(c *x509.Certificate) {
	until := c.NotAfter.UTC().Format(time.DateTime + " MST")
	if c.NotAfter.Sub(e.Now()) < c.NotAfter.Sub(c.NotBefore)/10 {
		e.note(aboutCertificate, Warning, "it expires soon, at %s", until).cure("renew it")
		return
	}
	e.note(aboutCertificate, Passed, "valid until %s", until)
}
