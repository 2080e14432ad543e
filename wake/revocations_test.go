package wake

import (
	"testing"

	"github.com/tacet-push/tacet/internal/records"
)

func TestUnreadableRevocationStaysInForce(t *testing.T) {
	s, r := newRevocations(nil), revocation{key: records.Key{1}} // without a table, a sweep that erases would panic
	s.Apply(records.Change{Key: r.key, Value: []byte(records.Unreadable)})
	if err := s.sweep(); err != nil || !s.has(r) {
		t.Errorf("it is no longer revoked: %v", err)
	}
}
