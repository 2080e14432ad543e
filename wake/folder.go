package wake

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// The names of a gateway's files. The first three can also be systemd credentials.
const (
	keyringName     = "wake-keyring"
	certificateName = "wake-tls.pem"
	obliviousName   = "wake-ohttp.key"

	revocationsName    = "revocations.db"
	revocationsKeyName = "revocations.key"
)

const (
	certificateYears = 100 // clients hold its pin, so it can never be renewed
	obliviousKeyID   = 1
)

// A Folder holds all that a gateway keeps.
type Folder struct {
	Dir         string
	Credentials string // systemd's folder, whose files come first; or empty
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func (f Folder) locate(name string) string {
	if credential := filepath.Join(f.Credentials, name); f.Credentials != "" && smallfile.Exists(credential) {
		return credential
	}
	return f.path(name)
}

// Revocations returns the paths of the database, and of the key that seals it.
func (f Folder) Revocations() (database, key string) {
	return f.path(revocationsName), f.path(revocationsKeyName)
}

// KeyFiles returns the paths of the keyring, and of the files that clients know the gateway by.
func (f Folder) KeyFiles() (keyring string, identity []string) {
	return f.path(keyringName), []string{f.path(certificateName), f.path(obliviousName)}
}

// Secrets lists the files that only their owner should open. They need not exist.
func (f Folder) Secrets() []string {
	return []string{f.path(keyringName), f.path(certificateName), f.path(obliviousName), f.path(revocationsName), f.path(revocationsKeyName)}
}

// Used reports whether a gateway has ever started here.
func (f Folder) Used() bool { return smallfile.Exists(f.path(revocationsName)) }

// Prepare makes the keys and the certificate that are missing. In a folder that
// was used it makes none: a new one would silently break what clients hold.
func (f Folder) Prepare(host string) error {
	if f.Used() {
		return nil
	}
	certificate, err := newCertificate(host)
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		keyringName:     keys{newKey(1)}.encode(),
		certificateName: certificate,
		obliviousName:   fmt.Appendf(nil, "%x\n", newKey(0).secret[:]),
	} {
		if smallfile.Exists(f.locate(name)) {
			continue
		}
		if err := secretfile.Create(f.path(name), content); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Certificate returns the one whose pin clients hold.
func (f Folder) Certificate() (tls.Certificate, error) {
	return load(f, certificateName, func(text []byte) (tls.Certificate, error) { return tls.X509KeyPair(text, text) })
}

// ObliviousKey returns the key that opens what comes through a relay.
func (f Folder) ObliviousKey() (ohttp.Key, error) {
	return load(f, obliviousName, func(text []byte) (ohttp.Key, error) {
		secret, hexErr := hex.DecodeString(strings.TrimSpace(string(text)))
		k, err := ohttp.NewKey(obliviousKeyID, secret)
		if hexErr != nil || err != nil {
			return k, errors.New("it must hold exactly 64 hexadecimal digits")
		}
		return k, nil
	})
}

// load reads a key file, and refuses one that other users can open. A systemd
// credential is exempt, since systemd grants access to it by an ACL.
func load[T any](f Folder, name string, parse func([]byte) (T, error)) (value T, err error) {
	path := f.locate(name)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && f.Used():
		return value, fmt.Errorf("%s is missing: put it back, or give it as a systemd credential; to start afresh, with a new pin and no valid capability, move the whole folder away", path)
	case errors.Is(err, fs.ErrNotExist):
		return value, fmt.Errorf("%s is missing: the gateway's first start makes it", path)
	case err == nil && path == f.path(name) && info.Mode().Perm()&0o077 != 0:
		return value, fmt.Errorf("%[1]s has mode %04[2]o, which lets other users in; chmod 600 %[1]s", path, info.Mode().Perm())
	}
	text, err := smallfile.ReadKey(path)
	if err == nil {
		value, err = parse(text)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}

// newCertificate names the host for the sake of relays that check by name and not by pin.
func newCertificate(host string) ([]byte, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "wake gateway"},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(certificateYears, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(strings.Trim(host, "[]")); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})...), errors.Join(certificateErr, err)
}
