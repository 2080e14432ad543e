package site

import (
	"crypto/tls"
	"fmt"
	"log/slog"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// Secure returns the TLS settings for a certificate that is read again whenever its
// files have changed. They offer no HTTP/2: a stream is cheap only if it can take
// over its connection.
func Secure(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	pair, err := smallfile.Follow(func() (*tls.Certificate, error) { return loadPair(certFile, keyFile) }, certFile, keyFile)
	if err != nil {
		return nil, err
	}
	warnings := &logging.Warnings{Log: log}
	current := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		certificate, err := pair.Current()
		if err != nil {
			warnings.Warn("cert-file and key-file cannot be used as they are now", slog.Any("error", err))
		}
		return certificate, nil
	}
	return &tls.Config{GetCertificate: current, NextProtos: []string{"http/1.1"}}, nil
}

func loadPair(certFile, keyFile string) (*tls.Certificate, error) {
	chain, err := smallfile.ReadKey(certFile)
	if err != nil {
		return nil, fmt.Errorf("cert-file: %w", err)
	}
	key, err := smallfile.ReadKey(keyFile)
	if err != nil {
		return nil, fmt.Errorf("key-file: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	return &pair, err
}
