package acl

import (
	"crypto/sha256"
	"time"
)

// A Proof names the credential that a caller used, and its device. It can be
// stored, and nobody can log in with it.
type Proof struct {
	User   string    `json:"user"`
	Device string    `json:"device,omitempty"`
	Token  TokenHash `json:"token,omitzero"`
	// Stamp changes with the password that was used, and when another device takes the name.
	Stamp [16]byte `json:"stamp"`
}

// Proof returns what Recall takes. The caller must be logged in.
func (s *Snapshot) Proof(c Caller) Proof {
	p := Proof{User: c.user.Name, Device: c.device}
	stamped := string(c.user.Hash)
	if c.token != nil {
		p.Token, stamped = c.token.Hash, ""
	}
	if device := s.users[c.device]; device != nil {
		stamped += string(device.SyncTopic)
	}
	sum := sha256.Sum256([]byte(stamped))
	p.Stamp = [16]byte(sum[:])
	return p
}

// Recall returns the caller as it would log in now, and whether it still could.
func (s *Snapshot) Recall(p Proof) (Caller, bool) {
	c := Caller{user: s.users[p.User]}
	if p.Token != (TokenHash{}) {
		c = s.tokens[p.Token]
	}
	c.device = p.Device
	if c.user == nil || c.token != nil && c.token.expired(time.Now()) {
		return Caller{}, false
	}
	return c, s.Recognises(c) && s.Proof(c) == p
}
