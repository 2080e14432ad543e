// Package certificate supplies a server's TLS certificate: from files that another
// program renews, or from an ACME authority. Either can change while connections stay open.
package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// A Source has the current certificate.
type Source interface {
	// TLSConfig offers no HTTP/2: a stream is cheap only if it can take over its connection.
	TLSConfig() *tls.Config
	// Challenges answers an authority's requests over HTTP, and passes all others on.
	Challenges(next http.Handler) http.Handler
	// State returns the earliest expiry, which is zero while a certificate is
	// missing, and why the last try to get a new one failed, if it did.
	State() (expires time.Time, problem error)
}

type files struct {
	current  func() (*tls.Certificate, error) // with an error, the last good one
	warnings logging.Warnings
}

// FromFiles returns a certificate that is read again whenever its files have changed.
func FromFiles(certFile, keyFile string, log *slog.Logger) (Source, error) {
	pair, err := smallfile.Follow(func() (*tls.Certificate, error) { return readPair(certFile, keyFile) }, certFile, keyFile)
	if err != nil {
		return nil, err
	}
	return &files{current: pair.Current, warnings: logging.Warnings{Log: log}}, nil
}

func (f *files) TLSConfig() *tls.Config {
	return &tls.Config{NextProtos: []string{"http/1.1"}, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := f.current()
		if err != nil {
			f.warnings.Warn("cert-file and key-file cannot be used as they are now", slog.Any("error", err))
		}
		return pair, nil
	}}
}

func (*files) Challenges(next http.Handler) http.Handler { return next }

func (f *files) State() (time.Time, error) {
	pair, err := f.current()
	return pair.Leaf.NotAfter, err
}

func readPair(certFile, keyFile string) (*tls.Certificate, error) {
	chain, err := smallfile.ReadKey(certFile)
	if err != nil {
		return nil, fmt.Errorf("cert-file: %w", err)
	}
	key, err := smallfile.ReadKey(keyFile)
	if err != nil {
		return nil, fmt.Errorf("key-file: %w", err)
	}
	return parsePair(chain, key)
}

// parsePair always fills in Leaf, which GODEBUG can keep crypto/tls from doing.
func parsePair(chain, key []byte) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(chain, key)
	if err == nil {
		pair.Leaf, err = x509.ParseCertificate(pair.Certificate[0])
	}
	return &pair, err
}
