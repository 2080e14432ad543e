package site

import (
	"crypto/tls"
	"log/slog"

	"github.com/tacet-push/tacet/internal/certificate"
)

// Secure returns the TLS settings for a certificate that is read again whenever its files have changed.
func Secure(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	source, err := certificate.FromFiles(certFile, keyFile, log)
	if err != nil {
		return nil, err
	}
	return source.TLSConfig(), nil
}
