package acl_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

// sharedStore lets a second manager follow a fixture's.
type sharedStore struct{ acl.Store }

func (sharedStore) News() (acl.News, error) { return acl.News{Accounts: true}, nil }

func TestANewCredentialWorksAtOnceOnAnotherNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		here := newFixture(t, "ann")
		there, err := acl.NewManager(sharedStore{here.store}, acl.Deny)
		must.Succeed(t, err)
		logIn := func(c acl.Credentials) error {
			var following sync.WaitGroup
			defer following.Wait()
			following.Go(func() {
				time.Sleep(250 * time.Millisecond) // as late as a poll brings news
				if err := there.Refresh(); err != nil {
					t.Error(err)
				}
			})
			_, err := there.Login(c, home)
			return err
		}
		must.Succeed(t, logIn(acl.Credentials{Token: here.newToken("ann")}))
		_, token, err := here.AddDevice(acl.DeviceOrder{Name: "phone"})
		must.Succeed(t, err)
		must.Succeed(t, logIn(acl.Credentials{User: "phone", Password: string(token)}))

		bob := *here.Snapshot().User("ann")
		bob.Name, bob.Tokens = "bob", nil
		must.Succeed(t, here.store.SaveUsers([]*acl.User{&bob}, nil))
		must.Succeed(t, logIn(acl.Credentials{User: "bob", Password: "ann-secret"}))

		is(t, logIn(acl.Credentials{User: "bob", Password: "wrong"}), acl.ErrLogin)
		is(t, logIn(acl.Credentials{Token: "tk_wrong"}), acl.ErrLogin)
	})
}
