package removal

import (
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// annWith returns accounts in which ann has rules like "up*=rw x=deny", or is an admin.
func annWith(t *testing.T, fallback acl.Permission, rules string) *acl.Snapshot {
	ann := &acl.User{Name: "ann", Role: acl.RoleUser}
	for rule := range strings.FieldsSeq(rules) {
		if pattern, word, ok := strings.Cut(rule, "="); ok {
			ann.Rules = append(ann.Rules, acl.Rule{Pattern: topic.Pattern(pattern), Permission: must.Get(acl.ParsePermission(word))})
		} else {
			ann.Role = acl.RoleAdmin
		}
	}
	return snapshotOf(t, fallback, ann)
}

func snapshotOf(t *testing.T, fallback acl.Permission, user *acl.User) *acl.Snapshot {
	store := must.Get(sqlite.OpenAccounts("", seal.NewKey()))
	defer store.Close()
	must.Succeed(t, store.SaveUsers([]*acl.User{user}, nil))
	return must.Get(acl.NewManager(store, fallback)).Snapshot()
}

func TestNarrowedUserRegainsNothing(t *testing.T) {
	states := []string{"", "admin", "a*=rw", "a*=ro", "a*=wo", "a*=deny", "ab=rw", "ab=ro", "a*=rw ab=deny", "a*=rw ab=ro", "a*=ro ab=rw", "a*=deny ab=rw"}
	for _, fallback := range []acl.Permission{acl.Deny, acl.Read, acl.ReadWrite} {
		snapshots := make(map[string]*acl.Snapshot)
		for _, state := range states {
			snapshots[state] = annWith(t, fallback, state)
		}
		for then, restored := range snapshots {
			for now, replaced := range snapshots {
				result := snapshotOf(t, fallback, narrowed(restored.User("ann"), replaced.User("ann")))
				for _, name := range []topic.Name{"ab", "ac", "z"} {
					most := replaced.Decide("ann", name).Permission
					least := most & restored.Decide("ann", name).Permission
					if got := result.Decide("ann", name).Permission; got&^most != 0 || least&^got != 0 {
						t.Errorf("by default %s, %q and then %q: %s is %s, want from %s to %s", fallback, then, now, string(name), got, least, most)
					}
				}
			}
		}
	}
}

func TestLaterGrantsAreUndone(t *testing.T) {
	then := annWith(t, acl.Deny, "a*=ro ab=deny").User("ann")
	for _, now := range []string{"admin", "a*=rw ab=deny", "a*=ro", "a*=ro ab=deny *=rw"} {
		if got := narrowed(then, annWith(t, acl.Deny, now).User("ann")); got.Role != acl.RoleUser || !slices.Equal(got.Rules, then.Rules) {
			t.Errorf("after %q: %s with %v", now, got.Role, got.Rules)
		}
	}
}

func TestAnInvitationThatWasUsedStaysUsed(t *testing.T) {
	invited := &acl.User{Name: "ann", Role: acl.RoleUser, Device: &acl.Device{Invitation: acl.Invitation{Hash: acl.TokenHash{1}}}}
	setUp := &acl.User{
		Name: "ann", Role: acl.RoleUser, Tokens: []acl.TokenRecord{{Hash: acl.TokenHash{2}}},
		Device: &acl.Device{Invitation: acl.Invitation{Hash: acl.TokenHash{1}, Accepted: true}},
	}
	got := narrowed(invited, setUp)
	if !got.Device.Invitation.Accepted || len(got.Tokens) != 1 {
		t.Errorf("the device is %+v, with %d tokens", got.Device, len(got.Tokens))
	}
}
