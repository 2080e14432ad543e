package nostr

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

// btcec's arithmetic on scalars takes constant time, but its multiplication of
// points does not: it branches on each digit of the scalar. Its ECDH and its
// signing hand it the secret key and the nonce as they are. Here senders choose
// the points and relays ask for the signatures, so neither is used, and every
// secret scalar goes through multiply.

// multiply returns k·P in affine form, as (k/r)·(r·P) for a fresh random r. Each
// step that takes variable time then has a scalar that by itself says nothing
// of k, and the second has a point that nobody chose.
func multiply(k *btcec.ModNScalar, p *btcec.JacobianPoint) (product btcec.JacobianPoint) {
	r := randomScalar()
	var blinded btcec.JacobianPoint
	btcec.ScalarMultNonConst(r, p, &blinded)
	blinded.ToAffine()
	btcec.ScalarMultNonConst(r.InverseNonConst().Mul(k), &blinded, &product)
	product.ToAffine()
	return product
}

func randomScalar() *btcec.ModNScalar {
	for {
		var scalar btcec.ModNScalar
		if scalar.SetBytes(new(random32())) == 0 && !scalar.IsZero() {
			return &scalar
		}
	}
}

func random32() (b [32]byte) {
	rand.Read(b[:])
	return b
}

// liftEven returns the X of k·G, and negates k if that makes Y even.
func liftEven(k *btcec.ModNScalar) [32]byte {
	var generator btcec.JacobianPoint
	btcec.GeneratorJacobian(&generator)
	point := multiply(k, &generator)
	if point.Y.IsOdd() {
		k.Negate()
	}
	return *point.X.Bytes()
}

// SharedX is ECDH, unhashed. The group's order is prime and no point has X = 0,
// so a peer on the curve never gives a result of zero.
func (k SecretKey) SharedX(peer PublicKey) ([]byte, error) {
	lifted, err := schnorr.ParsePubKey(peer[:])
	if err != nil {
		return nil, errOffCurve
	}
	var point btcec.JacobianPoint
	lifted.AsJacobian(&point)
	shared := multiply(k.scalar, &point)
	return shared.X.Bytes()[:], nil
}

// sign follows BIP-340.
func (k SecretKey) sign(id ID, auxiliary [32]byte) (sig Signature) {
	masked := k.scalar.Bytes()
	subtle.XORBytes(masked[:], masked[:], taggedHash("BIP0340/aux", auxiliary)[:])
	var nonce, s btcec.ModNScalar
	nonce.SetBytes(taggedHash("BIP0340/nonce", masked, k.public, id))
	r := liftEven(&nonce)
	s.SetBytes(taggedHash("BIP0340/challenge", r, k.public, id))
	copy(sig[:], r[:])
	s.Mul(k.scalar).Add(&nonce).PutBytesUnchecked(sig[32:])
	return sig
}

func taggedHash(tag string, parts ...[32]byte) *[32]byte {
	prefix := sha256.Sum256([]byte(tag))
	hash := sha256.New()
	for _, part := range append([][32]byte{prefix, prefix}, parts...) {
		hash.Write(part[:])
	}
	return (*[32]byte)(hash.Sum(nil))
}

// Signed reports whether sig is a key's signature of id.
func Signed(p PublicKey, id ID, sig Signature) bool {
	key, err := schnorr.ParsePubKey(p[:])
	if err != nil {
		return false
	}
	parsed, err := schnorr.ParseSignature(sig[:])
	return err == nil && parsed.Verify(id[:], key)
}
