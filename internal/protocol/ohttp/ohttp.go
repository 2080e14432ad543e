// Package ohttp seals and opens the messages of Oblivious HTTP (RFC 9458), and
// does no I/O. It pads every one to the same size.
package ohttp

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hpke"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

// The HTTP side of the protocol. The size and the first two paths are those of Komms' relay.
const (
	Size = 4096

	RelayPath   = "/ohttp"
	GatewayPath = "/ohttp-gateway"
	KeysPath    = "/.well-known/ohttp-gateway"

	RequestType  = "message/ohttp-req"
	ResponseType = "message/ohttp-res"
	KeysType     = "application/ohttp-keys"
)

const (
	kemX25519  = 0x20
	kdfSHA256  = 1
	aeadAES    = 1
	aeadChaCha = 3

	headerSize = 7
	publicSize = 32
	nonceSize  = 12
	tagSize    = 16
)

// errSealed means that a message is damaged, or sealed for another key.
var errSealed = errors.New("the oblivious message does not open")

// A suite is one cipher, as HPKE and as a response use it.
type suite struct {
	hpke    hpke.AEAD
	keySize int // also that of a response's nonce, since it is more than nonceSize
	new     func(key []byte) (cipher.AEAD, error)
}

var ciphers = map[uint16]suite{
	aeadAES:    {hpke.AES128GCM(), 16, newGCM},
	aeadChaCha: {hpke.ChaCha20Poly1305(), chacha20poly1305.KeySize, chacha20poly1305.New},
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// An Exchange is what both ends know after a request, and need for its response.
type Exchange struct {
	suite
	enc, secret []byte
}

func header(keyID byte, aead uint16) []byte {
	return appendNumbers([]byte{keyID}, kemX25519, kdfSHA256, aead)
}

func info(header []byte) []byte { return append([]byte("message/bhttp request\x00"), header...) }

const exportContext = "message/bhttp response"

// Seal returns a request that only the gateway can open.
func Seal(c Config, r Request) ([]byte, *Exchange, error) {
	s, known := ciphers[c.aead]
	public, err := hpke.DHKEM(ecdh.X25519()).NewPublicKey(c.public[:])
	if err != nil || !known {
		return nil, nil, errors.New("a relay needs the gateway's Oblivious HTTP key")
	}
	head := header(c.id, c.aead)
	enc, sender, err := hpke.NewSender(public, hpke.HKDFSHA256(), s.hpke, info(head))
	if err != nil {
		return nil, nil, err
	}
	sealed, sealErr := sender.Seal(nil, padded(r.encode(), Size-headerSize-publicSize-tagSize))
	secret, err := sender.Export(exportContext, s.keySize)
	return slices.Concat(head, enc, sealed), &Exchange{s, enc, secret}, errors.Join(sealErr, err)
}

// Open returns the request in a message. The exchange is nil only with errSealed;
// any other error must be answered through it.
func (k Key) Open(message []byte) (Request, *Exchange, error) {
	if len(message) < headerSize+publicSize {
		return Request{}, nil, errSealed
	}
	head, enc, sealed := message[:headerSize], message[headerSize:headerSize+publicSize], message[headerSize+publicSize:]
	aead := number(head[headerSize-2:])
	s, known := ciphers[aead]
	if !known || !slices.Equal(head, header(k.id, aead)) {
		return Request{}, nil, errSealed
	}
	recipient, err := hpke.NewRecipient(enc, k.private, hpke.HKDFSHA256(), s.hpke, info(head))
	if err != nil {
		return Request{}, nil, errSealed
	}
	plain, openErr := recipient.Open(nil, sealed)
	secret, err := recipient.Export(exportContext, s.keySize)
	if openErr != nil || err != nil {
		return Request{}, nil, errSealed
	}
	request, err := decodeRequest(plain)
	return request, &Exchange{s, enc, secret}, err
}

// Seal returns a response that only the client can open.
func (e *Exchange) Seal(r Response) []byte {
	salt := make([]byte, e.keySize)
	rand.Read(salt)
	return e.seal(salt, padded(r.encode(), Size-len(salt)-tagSize))
}

func (e *Exchange) seal(salt, plain []byte) []byte {
	aead, nonce := e.derive(salt)
	return aead.Seal(salt, nonce, plain, nil)
}

// Open returns the response in a message.
func (e *Exchange) Open(message []byte) (Response, error) {
	if len(message) < e.keySize {
		return Response{}, errSealed
	}
	aead, nonce := e.derive(message[:e.keySize])
	plain, err := aead.Open(nil, nonce, message[e.keySize:], nil)
	if err != nil {
		return Response{}, errSealed
	}
	return decodeResponse(plain)
}

// derive cannot fail, since every length in it is fixed.
func (e *Exchange) derive(salt []byte) (aead cipher.AEAD, nonce []byte) {
	salt = slices.Concat(e.enc, salt)
	key, _ := hkdf.Key(sha256.New, e.secret, salt, "key", e.keySize)
	nonce, _ = hkdf.Key(sha256.New, e.secret, salt, "nonce", nonceSize)
	aead, _ = e.new(key)
	return aead, nonce
}

func padded(b []byte, size int) []byte { return append(b, make([]byte, max(size-len(b), 0))...) }
