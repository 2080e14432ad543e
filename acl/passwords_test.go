package acl_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

// guess tries passwords for ann from home, and returns how many were called wrong.
func (f *fixture) guess() (n int) {
	for n < 100 && errors.Is(f.try("ann", "guess "+strconv.Itoa(n), home), acl.ErrLogin) {
		n++
	}
	return n
}

// atOnce runs 200 logins together, and counts their outcomes.
func atOnce(login func(i int) error) map[string]int {
	var mu sync.Mutex
	var running sync.WaitGroup
	outcomes := make(map[string]int)
	for i := range 200 {
		running.Go(func() {
			outcome := "ok"
			if err := login(i); err != nil {
				outcome = err.Error()
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
		})
	}
	running.Wait()
	return outcomes
}

func TestLoginNeedsAnAccountAndItsCurrentPassword(t *testing.T) {
	t.Parallel() // the only test that pays bcrypt's full cost
	f := newFixture(t, "ann", "bob")
	must.Succeed(t, f.try("ann", "ann-secret", home))
	is(t, f.try("bob", "ann-secret", home), acl.ErrLogin)
	is(t, f.try(acl.Everyone, "", home), acl.ErrLogin)
	is(t, f.try("ann", "new", home), acl.ErrLogin)
	f.refusesToken("")

	// Neither remembered answer may outlive the hash.
	const hashOfNew = "$2a$10$5vYFBEC1aKBe4ibS8dWFFOmduKiiy3unIM0fLNkXB/NYHjvetowny"
	must.Succeed(t, f.SetPassword("ann", hashOfNew))
	must.Succeed(t, f.try("ann", "new", home))
	is(t, f.try("ann", "ann-secret", home), acl.ErrLogin)
}

func TestPasswordMustFitBcrypt(t *testing.T) {
	for _, password := range []string{"", strings.Repeat("é", 37)} {
		_, err := acl.HashPassword(password)
		refused(t, err, "1 to 72 bytes")
	}
}

func TestStalePasswordCountsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann")
		for range 2 {
			equal(t, atOnce(func(int) error { return f.try("ann", "stale", home) }), map[string]int{acl.ErrLogin.Error(): 200})
		}
		must.Succeed(t, f.try("ann", "ann-secret", home))
		equal(t, f.guess(), 29)
	})
}

// Each check is paid for in advance, so separate ones would run out at 30.
func TestConcurrentLoginsShareOneCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann")
		equal(t, atOnce(func(int) error { return f.try("ann", "ann-secret", home) }), map[string]int{"ok": 200})
		equal(t, f.guess(), 30)
	})
}

func TestGuessesSentAtOnceAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann")
		equal(t, atOnce(func(i int) error { return f.try("ann", strconv.Itoa(i), home) }),
			map[string]int{acl.ErrLogin.Error(): 30, "too many failed logins": 170})
		time.Sleep(2 * time.Minute)
		equal(t, f.guess(), 2)
	})
}

func TestSpentBudgetHidesTheRightPassword(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann")
		must.Succeed(t, f.try("ann", "ann-secret", home))
		equal(t, f.guess(), 30)
		limited(t, f.try("ann", "wrong", home), acl.LimitLogins, time.Minute)
		limited(t, f.try("ann", "ann-secret", home), acl.LimitLogins, time.Minute)
		time.Sleep(time.Minute)
		must.Succeed(t, f.try("ann", "ann-secret", home))
	})
}

func TestFailedLoginsBlockNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann", "bob", "cat")
		equal(t, f.guess(), 30)
		for range 100 {
			f.refusesToken(acl.NewToken())
		}
		equal(t, f.byToken(f.newToken("ann")).Name(), "ann")
		must.Succeed(t, f.try("ann", "ann-secret", away))
		must.Succeed(t, f.try("bob", "bob-secret", home))

		// Another name buys the guesser one try, and does not show whether it exists.
		limited(t, f.try("cat", "wrong", home), acl.LimitLogins, time.Minute)
		limited(t, f.try("stranger", "wrong", home), acl.LimitLogins, time.Minute)
		limited(t, f.try("cat", "cat-secret", home), acl.LimitLogins, time.Minute)
	})
}
