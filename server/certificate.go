package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/logging"
)

// A certificate is read again whenever its files have changed. While they do
// not make a pair, as in the middle of a renewal, the last good one is served.
type certificate struct {
	certFile, keyFile string
	warnings          *logging.Warnings

	mu      sync.Mutex
	read    [2]os.FileInfo
	current *tls.Certificate
}

// FollowCertificate is for a listener of another package. It returns a GetCertificate that notices renewals.
func FollowCertificate(certFile, keyFile string, log *slog.Logger) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, warnings: &logging.Warnings{Log: log}}
	_, err := c.get(nil)
	return c.get, err
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	certInfo, _ := os.Stat(c.certFile)
	keyInfo, _ := os.Stat(c.keyFile)
	c.mu.Lock()
	defer c.mu.Unlock()
	if unchanged(c.read[0], certInfo) && unchanged(c.read[1], keyInfo) {
		return c.current, nil
	}
	pair, err := c.load()
	if err == nil {
		c.current, c.read = &pair, [2]os.FileInfo{certInfo, keyInfo}
	} else {
		c.warnings.Warn("cert-file and key-file cannot be used as they are now", slog.Any("error", err))
	}
	if c.current == nil {
		return nil, err
	}
	return c.current, nil
}

func (c *certificate) load() (tls.Certificate, error) {
	chain, err := config.ReadFile(c.certFile)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cert-file: %w", err)
	}
	key, err := config.ReadFile(c.keyFile)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("key-file: %w", err)
	}
	return tls.X509KeyPair(chain, key)
}

func unchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
