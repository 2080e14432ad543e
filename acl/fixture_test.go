package acl_test

import (
	"errors"
	"net/netip"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
)

const (
	day  = 24 * time.Hour
	home = acl.Network(1)
	away = acl.Network(2)
)

// Well-formed hashes, for accounts that never log in with a password.
var (
	someHash  = acl.PasswordHash("$2a$10$" + strings.Repeat("a", 53))
	otherHash = acl.PasswordHash("$2a$10$" + strings.Repeat("b", 53))
)

// A fixture is a manager on a real database, whose default is deny-all.
type fixture struct {
	*acl.Manager
	t     *testing.T
	path  string
	key   storage.Key
	store *storage.Accounts
}

// newFixture makes users whose password is their name and "-secret". They go
// straight into the store, because a manager refuses hashes this cheap.
func newFixture(t *testing.T, names ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "auth.db"), key: storage.NewKey()}
	var users []*acl.User
	for _, name := range names {
		hash, err := bcrypt.GenerateFromPassword([]byte(name+"-secret"), bcrypt.MinCost)
		must.Succeed(t, err)
		users = append(users, &acl.User{Name: name, Role: acl.RoleUser, Hash: acl.PasswordHash(hash)})
	}
	f.open(users)
	t.Cleanup(func() { must.Succeed(t, f.store.Close()) })
	return f
}

func (f *fixture) open(users []*acl.User) {
	f.t.Helper()
	var err error
	f.store, err = storage.OpenAccounts(f.path, f.key)
	must.Succeed(f.t, err)
	must.Succeed(f.t, f.store.SaveUsers(users, nil))
	f.Manager, err = acl.NewManager(f.store, acl.Deny)
	must.Succeed(f.t, err)
}

func (f *fixture) reopen() {
	f.t.Helper()
	must.Succeed(f.t, f.store.Close())
	f.open(nil)
}

// grant sets rules, each written as "user pattern permission".
func (f *fixture) grant(rules ...string) {
	f.t.Helper()
	for _, rule := range rules {
		words := strings.Fields(rule)
		permission, err := acl.ParsePermission(words[2])
		must.Succeed(f.t, err)
		must.Succeed(f.t, f.SetRule(words[0], topic.Pattern(words[1]), permission))
	}
}

func (f *fixture) try(name, password string, from acl.Network) error {
	_, err := f.Login(acl.Credentials{User: name, Password: password}, from)
	return err
}

func (f *fixture) byPassword(name string) acl.Caller {
	f.t.Helper()
	caller, err := f.Login(acl.Credentials{User: name, Password: name + "-secret"}, home)
	must.Succeed(f.t, err)
	return caller
}

func (f *fixture) byToken(token acl.Token) acl.Caller {
	f.t.Helper()
	caller, err := f.Login(acl.Credentials{Token: token}, home)
	must.Succeed(f.t, err)
	return caller
}

func (f *fixture) refusesToken(token acl.Token) {
	f.t.Helper()
	_, err := f.Login(acl.Credentials{Token: token}, home)
	is(f.t, err, acl.ErrLogin)
}

func (f *fixture) newToken(name string) acl.Token {
	f.t.Helper()
	token, err := f.AddToken(name, "", time.Time{}, nil)
	must.Succeed(f.t, err)
	return token
}

// address returns a different address for each number.
func address(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func refused(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got error %v, want one about %q", err, reason)
	}
}

func limited(t *testing.T, err error, limit acl.Limit, retryAfter time.Duration) {
	t.Helper()
	e, ok := errors.AsType[*acl.LimitError](err)
	if !ok {
		t.Fatalf("got error %v, want too many %s", err, limit)
	}
	equal(t, e.Limit, limit)
	equal(t, e.RetryAfter.Round(time.Millisecond), retryAfter)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
