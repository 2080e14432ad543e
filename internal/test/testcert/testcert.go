// Package testcert makes throw-away certificates for tests and the benchmark.
package testcert

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Files are a certificate for 127.0.0.1 and localhost, its key, and the CA that signed it.
type Files struct {
	CA, Cert, Key string
	Trust         *tls.Config // for clients
}

// Write makes ca.pem, cert.pem and key.pem in a folder. The certificate is for any further names too.
func Write(folder string, names ...string) (Files, error) {
	ca, caKey, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "tacet test CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil, nil)
	if err != nil {
		return Files{}, err
	}
	leaf, leafKey, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "tacet test server"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames:    append([]string{"localhost"}, names...),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, ca, caKey)
	if err != nil {
		return Files{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(leafKey)
	write := func(name, kind string, der []byte) string {
		path := filepath.Join(folder, name)
		err = errors.Join(err, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	files := Files{
		CA:    write("ca.pem", "CERTIFICATE", ca.Raw),
		Cert:  write("cert.pem", "CERTIFICATE", leaf.Raw),
		Key:   write("key.pem", "PRIVATE KEY", keyDER),
		Trust: &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"},
	}
	files.Trust.RootCAs.AddCert(ca)
	return files, err
}

// issue makes a key and certifies it. Without a parent the key signs for itself.
func issue(template, parent *x509.Certificate, parentKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if parent == nil {
		parent, parentKey = template, key
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	if err != nil {
		return nil, nil, err
	}
	issued, err := x509.ParseCertificate(der)
	return issued, key, err
}
