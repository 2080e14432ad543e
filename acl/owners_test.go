package acl_test

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func (f *fixture) claim(c acl.Caller, endpoints ...topic.Name) {
	f.t.Helper()
	for _, endpoint := range endpoints {
		must.Succeed(f.t, f.Claim(acl.Claim{Caller: c, Endpoint: endpoint}))
	}
}

// receivers names those of the callers that get an endpoint's pushes.
func (f *fixture) receivers(endpoint topic.Name, callers ...acl.Caller) (names []string) {
	for _, c := range callers {
		if f.Receives(c, endpoint) {
			names = append(names, c.Name())
		}
	}
	return names
}

func TestFirstLoggedInReaderOwns(t *testing.T) {
	f := newFixture(t, "ann", "bob", "root")
	must.Succeed(t, f.SetRole("root", acl.RoleAdmin))
	all := []acl.Caller{{}, f.byPassword("root"), f.byPassword("ann"), f.byPassword("bob"), f.byToken(f.newToken("ann"))}
	f.claim(all[0], "up1")
	f.claim(all[1], "up1")
	equal(t, f.receivers("up1", all...), []string{"*", "root", "ann", "bob", "ann"})
	f.claim(all[2], "up1")
	f.claim(all[3], "up1")
	f.reopen()
	equal(t, f.receivers("up1", all...), []string{"root", "ann", "ann"})
}

func TestManyEndpointsAreClaimedAndReleased(t *testing.T) {
	f := newFixture(t, "ann")
	ann, claims := f.byPassword("ann"), make([]acl.Claim, 1001)
	for i := range claims {
		claims[i] = acl.Claim{Caller: ann, Endpoint: topic.Name(fmt.Sprint("up", i))}
	}
	must.Succeed(t, f.Claim(claims...))
	released, err := f.Release("ann")
	must.Succeed(t, err)
	f.reopen()
	equal(t, []int{released, len(f.CountOwned())}, []int{len(claims), 0})
}

func TestRacingClaimsHaveOneWinner(t *testing.T) {
	f := newFixture(t, "ann", "bob", "cat")
	callers := []acl.Caller{f.byPassword("ann"), f.byPassword("bob"), f.byPassword("cat")}
	won := make(chan string, len(callers))
	var claiming sync.WaitGroup
	for _, c := range callers {
		claiming.Go(func() {
			if f.Claim(acl.Claim{Caller: c, Endpoint: "up1"}) == nil && f.Receives(c, "up1") {
				won <- c.Name()
			}
		})
	}
	claiming.Wait()
	equal(t, len(won), 1)
	f.reopen()
	equal(t, f.receivers("up1", callers...), []string{<-won})
}

func TestReleaseAndRemovalFreeEndpoints(t *testing.T) {
	f := newFixture(t, "ann", "bob", "cat")
	ann, bob, cat := f.byPassword("ann"), f.byPassword("bob"), f.byPassword("cat")
	f.claim(ann, "up1", "up2")
	f.claim(bob, "up3")
	f.claim(cat, "up4")
	f.EraseWith(func([]topic.Name, []topic.Tag) error { return nil })
	released, err := f.Release("ann")
	must.Succeed(t, cmp.Or(err, f.RemoveUser("bob")))
	equal(t, released, 2)
	f.claim(bob, "up3") // a removed user's last request
	for range 2 {
		equal(t, []bool{f.Receives(cat, "up1"), f.Receives(cat, "up3"), f.Receives(ann, "up4")}, []bool{true, true, false})
		f.reopen()
	}
	_, err = f.Release("bob")
	is(t, err, acl.ErrNoUser)
}

func TestOwnershipLastsNinetyDaysFromLastRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann", "bob")
		ann, bob := f.byPassword("ann"), f.byPassword("bob")
		freeAfter := func(wait time.Duration) []bool {
			time.Sleep(wait)
			must.Succeed(t, f.ExpireOwners(time.Now()))
			f.reopen()
			return []bool{f.Receives(bob, "upIdle"), f.Receives(bob, "upRead")}
		}
		f.claim(ann, "upIdle", "upRead")
		equal(t, freeAfter(90*day), []bool{false, false})
		f.claim(ann, "upRead")
		f.claim(bob, "upIdle") // only the owner's read renews it
		equal(t, freeAfter(day), []bool{true, false})
		equal(t, freeAfter(90*day), []bool{true, true})
	})
}
