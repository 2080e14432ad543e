package acl_test

import (
	"cmp"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

var (
	nobody acl.Caller
	exempt = netip.MustParseAddr("192.168.0.9")
)

// newBudgets allows three of everything, and one more every ten seconds.
func newBudgets(edits ...func(*acl.Limits)) *acl.Budgets {
	three := ratelimit.Rate{Burst: 3, Replenish: 10 * time.Second}
	limits := acl.Limits{
		Grouping: ipaddr.Grouping{IPv4: 32, IPv6: 64}, Exempt: []netip.Prefix{netip.MustParsePrefix("192.168.0.0/24")},
		Requests: three, NewTopics: three, EndpointPushes: three, UnreadPushes: three, FirstReads: three,
		DailyMessages: 3, Subscriptions: 3, EndpointSubscriptions: 3, Topics: 1000,
	}
	for _, edit := range edits {
		edit(&limits)
	}
	return acl.NewBudgets(limits)
}

func endpoint(n int) topic.Name { return topic.Name("up" + strconv.Itoa(n)) }

// spend returns how many tries succeed, up to 100, and the refusal that follows.
func spend(try func() error) (n int, err error) {
	for ; n < 100; n++ {
		if err = try(); err != nil {
			break
		}
	}
	return n, err
}

func affords(try func() error) int {
	n, _ := spend(try)
	return n
}

func TestRates(t *testing.T) {
	n := 0
	fresh := func() topic.Name { n++; return endpoint(n) }
	for limit, pay := range map[acl.Limit]func(*acl.Budgets, acl.Visitor) error{
		acl.LimitRequests:       (*acl.Budgets).Request,
		acl.LimitNewTopics:      func(b *acl.Budgets, v acl.Visitor) error { return b.Topic(v, fresh()) },
		acl.LimitEndpointPushes: func(b *acl.Budgets, v acl.Visitor) error { return b.Push(v, "up0", true) },
		acl.LimitUnreadPushes:   func(b *acl.Budgets, v acl.Visitor) error { return b.Push(v, fresh(), false) },
		acl.LimitFirstReads:     func(b *acl.Budgets, v acl.Visitor) error { return b.ReadEndpoints(v, 1) },
	} {
		t.Run(string(limit), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBudgets()
				try := func() error { return pay(b, b.Visitor(nobody, address(1))) }
				paid, err := spend(try)
				equal(t, paid, 3)
				limited(t, err, limit, 10*time.Second)
				time.Sleep(4 * time.Second)
				b.Sweep(time.Now())
				limited(t, try(), limit, 6*time.Second)
				time.Sleep(6 * time.Second)
				equal(t, affords(try), 1)
				time.Sleep(day)
				equal(t, affords(try), 3)
				equal(t, affords(func() error { return pay(b, b.Visitor(nobody, exempt)) }), 100)

				b = newBudgets(func(l *acl.Limits) {
					for _, r := range []*ratelimit.Rate{&l.Requests, &l.NewTopics, &l.EndpointPushes, &l.UnreadPushes, &l.FirstReads} {
						r.Replenish = 0
					}
				})
				equal(t, affords(try), 100)
			})
		})
	}
}

func TestVisitorIsOneUserAtOneNetwork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, b := newFixture(t, "ann", "bob"), newBudgets()
		left := func(c acl.Caller, addr string) int {
			return affords(func() error { return b.Request(b.Visitor(c, netip.MustParseAddr(addr))) })
		}
		equal(t, []int{left(nobody, "10.0.0.1"), left(nobody, "10.0.0.2")}, []int{3, 3})
		equal(t, []int{left(f.byPassword("ann"), "10.0.0.1"), left(f.byPassword("bob"), "10.0.0.1")}, []int{3, 3})
		equal(t, left(f.byToken(f.newToken("ann")), "10.0.0.1"), 0)
		equal(t, []int{left(nobody, "fd00::1"), left(nobody, "fd00::2"), left(nobody, "fd00:0:0:1::1")}, []int{3, 0, 3})
	})
}

func TestPushIsChargedToItsEndpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets()
		homeserver := b.Visitor(nobody, address(1))
		for i := range 100 {
			equal(t, affords(func() error { return b.Push(homeserver, endpoint(i), true) }), 3)
		}
		limited(t, b.Push(b.Visitor(nobody, address(2)), "up0", true), acl.LimitEndpointPushes, 10*time.Second)

		// Retries to one full endpoint must not cost the sender's new users their pushes.
		for range 10 {
			limited(t, b.Push(homeserver, "up0", false), acl.LimitEndpointPushes, 10*time.Second)
		}
		equal(t, affords(func() error { return b.Push(homeserver, "upNew", false) }), 3)
	})
}

func TestFirstReadsFollowTheAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, b := newFixture(t, "ann", "bob"), newBudgets()
		phone, guesser := b.Visitor(f.byPassword("ann"), address(1)), b.Visitor(f.byPassword("ann"), address(2))
		must.Succeed(t, b.ReadEndpoints(phone, 2))
		limited(t, b.ReadEndpoints(guesser, 3), acl.LimitFirstReads, 20*time.Second)
		must.Succeed(t, cmp.Or(b.ReadEndpoints(guesser, 1), b.ReadEndpoints(guesser, 0)))
		limited(t, b.ReadEndpoints(b.Visitor(f.byToken(f.newToken("ann")), address(2)), 1), acl.LimitFirstReads, 10*time.Second)
		must.Succeed(t, b.ReadEndpoints(b.Visitor(f.byPassword("bob"), address(2)), 3))

		for range 59 {
			limited(t, b.ReadEndpoints(guesser, 1), acl.LimitFirstReads, 10*time.Second)
		}
		limited(t, b.ReadEndpoints(guesser, 0), acl.LimitFirstReads, time.Second)
		must.Succeed(t, b.ReadEndpoints(phone, 0))
	})
}

func TestOneAccountCannotFillTheTableOfEndpoints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets(func(l *acl.Limits) { l.FirstReads = ratelimit.Rate{Burst: 20000, Replenish: time.Second} })
		ann := b.Visitor(newFixture(t, "ann").byPassword("ann"), address(1))
		must.Succeed(t, b.ReadEndpoints(ann, 20000))
		time.Sleep(20 * time.Hour)
		limited(t, b.ReadEndpoints(ann, 1), acl.LimitFirstReads, 4*time.Hour)
		must.Succeed(t, b.ReadEndpoints(ann, 0))
		time.Sleep(4 * time.Hour)
		must.Succeed(t, b.ReadEndpoints(ann, 1))
	})
}

func TestDeadEndpointsLeaveANewOneItsFirstPushes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets(func(l *acl.Limits) { l.UnreadPushes.Burst, l.EndpointPushes.Burst = 10, 100 })
		homeserver := b.Visitor(nobody, address(1))
		equal(t, affords(func() error { return b.Push(homeserver, "upDead", false) }), 10)
		equal(t, affords(func() error { return b.Push(homeserver, "upNew", false) }), 3)
	})
}

func TestThreePushesADayAreEarlyUnlessRefunded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets(func(l *acl.Limits) { l.UnreadPushes.Burst, l.EndpointPushes.Burst = 100, 100 })
		push := func() acl.Charge {
			charge, err := b.ChargePush(b.Visitor(nobody, address(1)), "upNew", false)
			must.Succeed(t, err)
			return charge
		}
		for range 2 {
			push().Refund()
			equal(t, []bool{push().Early(), push().Early(), push().Early(), push().Early()}, []bool{true, true, true, false})
			time.Sleep(24 * time.Hour)
		}
	})
}

func TestStrangersLeaveAccountsTheirTopics(t *testing.T) {
	b := newBudgets(func(l *acl.Limits) { l.Topics = 2 })
	stranger, ann := b.Visitor(nobody, address(1)), b.Visitor(newFixture(t, "ann").byPassword("ann"), address(1))
	n := 0
	fresh := func(v acl.Visitor) int { return affords(func() error { n++; return b.Topic(v, endpoint(n)) }) }
	equal(t, []int{fresh(stranger), fresh(ann)}, []int{2, 2})
}

func TestDailyMessagesEndAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets()
		try := func() error { return b.Message(b.Visitor(nobody, address(1))) }
		time.Sleep(20 * time.Hour) // the clock starts at midnight UTC
		sent, err := spend(try)
		equal(t, sent, 3)
		limited(t, err, acl.LimitDailyMessages, 4*time.Hour)
		equal(t, affords(func() error { return b.Message(b.Visitor(nobody, exempt)) }), 100)
		time.Sleep(4 * time.Hour)
		equal(t, affords(try), 3)

		b = newBudgets(func(l *acl.Limits) { l.DailyMessages, l.Requests.Replenish = 0, time.Hour })
		equal(t, affords(try), 24)
	})
}

func TestIdleTopicsMakeRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets(func(l *acl.Limits) { l.Topics = 2 })
		v := b.Visitor(nobody, exempt)
		must.Succeed(t, cmp.Or(b.Topic(v, "idle"), b.Topic(v, "busy")))
		limited(t, b.Topic(v, "new"), acl.LimitTopics, time.Minute)
		time.Sleep(17 * time.Hour)
		must.Succeed(t, b.Topic(v, "busy"))
		b.Sweep(time.Now())
		must.Succeed(t, b.Topic(v, "new"))
		limited(t, b.Topic(v, "idle"), acl.LimitTopics, time.Minute)
	})
}

func TestSeats(t *testing.T) {
	ann := newFixture(t, "ann").byPassword("ann")
	b := newBudgets(func(l *acl.Limits) { l.EndpointSubscriptions = 50 })
	var seats []acl.Seat
	open := func(addr netip.Addr, phone bool) int {
		return affords(func() error {
			seat, err := b.Subscribe(b.Visitor(ann, addr), phone)
			seats = append(seats, seat)
			return err
		})
	}
	equal(t, []int{open(address(1), false), open(address(2), false), open(exempt, false)}, []int{3, 3, 3})
	equal(t, []int{open(address(1), true), open(address(2), true), open(exempt, true)}, []int{50, 0, 100})
	_, err := b.Subscribe(b.Visitor(ann, address(1)), false)
	limited(t, err, acl.LimitSubscriptions, time.Minute)
	b.Unsubscribe(seats[0])
	equal(t, open(address(1), false), 1)
}

func TestTableOfVisitorsIsBounded(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const bound = 1 << 17
		b := newBudgets()
		greedy := func() error { return b.Request(b.Visitor(nobody, address(0))) }
		equal(t, affords(greedy), 3)
		for i := range bound + 5000 {
			must.Succeed(t, b.Request(b.Visitor(nobody, address(i+1))))
		}
		visitors, _ := b.Tracked()
		equal(t, visitors, bound)
		equal(t, affords(greedy), 0)

		b.Sweep(time.Now().Add(10 * time.Second))
		visitors, _ = b.Tracked()
		equal(t, visitors, 1)
	})
}

func TestNewLimitsKeepWhatIsSpentAtOtherRates(t *testing.T) {
	var limits acl.Limits
	b := newBudgets(func(l *acl.Limits) { limits = *l })
	v := b.Visitor(nobody, netip.MustParseAddr("192.0.2.1"))
	request, push := func() error { return b.Request(v) }, func() error { return b.Push(v, endpoint(1), true) }
	affords(request)
	affords(push)
	limits.Requests.Burst = 5
	b.SetLimits(limits)
	if requests, pushes := affords(request), affords(push); requests != 5 || pushes != 0 {
		t.Errorf("the visitor affords %d requests and %d pushes, want 5 and 0", requests, pushes)
	}
}
