package server

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// expectLimit checks for a refusal that says when to try again.
func (r reply) expectLimit(code int) {
	r.t.Helper()
	text := r.expect(code).header.Get("Retry-After")
	if seconds, err := strconv.Atoi(text); err != nil || seconds < 1 || seconds > 24*3600 {
		r.t.Errorf("got Retry-After %q, want from a second to a day", text)
	}
}

func TestEachLimitAndWhoEscapesIt(t *testing.T) {
	t.Parallel()
	rate := func(prefix string) []string { return []string{prefix + "-burst=2", prefix + "-replenish=1h"} }
	publish := func(c client, i int) reply { return c.post(fmt.Sprint("/topic", i), "x") }
	for _, c := range []struct {
		settings          []string
		use               func(c client, i int) reply
		code              int
		elsewhere, exempt int // the answers to other addresses, once one has run out
	}{
		{rate("visitor-request-limit"), publish, 42901, 200, 200},
		{rate("visitor-request-limit"), func(c client, _ int) reply { return c.get("/news/json?poll=1") }, 42901, 200, 200},
		{[]string{"visitor-message-daily-limit=2"}, publish, 42908, 200, 200},
		{rate("visitor-topic-creation-limit"), publish, 42911, 200, 200},
		{[]string{"global-topic-limit=2"}, publish, 42904, 42904, 42904},
		{rate("unifiedpush-push-limit"), func(c client, _ int) reply { return c.post("/upOne?up=1", "x") }, 42990, 42990, 200},
		{rate("unifiedpush-unread-limit"), func(c client, i int) reply { return c.post(fmt.Sprintf("/up%d?up=1", i), "x") }, 42991, 200, 200},
		{rate("unifiedpush-first-read-limit"), func(c client, i int) reply {
			return c.as("alice").get(fmt.Sprintf("/up%d/json?poll=1", i))
		}, 42992, 42992, 200},
	} {
		t.Run(c.settings[0], func(t *testing.T) {
			f := newAppliance(t, append(c.settings, "auth-default-access=rw", "behind-proxy=true", "visitor-request-limit-exempt-hosts=10.0.0.0/8")...)
			c.use(f.client, 0).expect(200)
			c.use(f.client, 1).expect(200)
			c.use(f.client, 2).expectLimit(c.code)
			c.use(f.from("192.0.2.1"), 3).expect(c.elsewhere)
			for i := range 3 {
				c.use(f.from("10.1.2.3"), 4+i).expect(c.exempt)
			}
		})
	}
}

func TestVisitorsAreNetworks(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "behind-proxy=true", "visitor-prefix-bits-ipv4=24", "visitor-request-limit-burst=1", "visitor-request-limit-replenish=1h")
	for _, c := range [][2]string{{"192.0.2.1", "192.0.2.200"}, {"2001:db8::1", "2001:db8::ffff:1"}, {"2001:db8:0:1::1", "2001:db8:0:1::2"}} {
		f.from(c[0]).get("/news/auth").expect(200)
		f.from(c[1]).get("/news/auth").expectLimit(42901)
	}
}

func TestSubscriptionLimits(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-subscription-limit=1", "unifiedpush-subscription-limit=2", "global-topic-limit=1")
	root := f.as("root")
	// Neither a finished poll nor a refusal keeps its seat.
	root.expectStored("news", "all")
	root.get("/second/json").expectLimit(42904)
	root.subscribe("/news/json")
	root.get("/news/json").expectLimit(42903)

	root.subscribe("/upA/ws")
	root.subscribe("/upB/ws")
	root.get("/upC/json").expectLimit(42903)
	f.bearing(f.token("root")).get("/upC/json").expectLimit(42903)
	f.as("alice").subscribe("/upC/ws")
}

func TestKnownEndpointsOutlastTheBudgetsForNewOnes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "unifiedpush-unread-limit-burst=1", "unifiedpush-unread-limit-replenish=1h",
		"unifiedpush-first-read-limit-burst=1", "unifiedpush-first-read-limit-replenish=1h")
	f.push("upKnown", "held")
	f.expectStored("upKnown", "all", "held")
	f.post("/upNew?up=1", "x").expectLimit(42991)
	f.get("/upNew/json?poll=1").expectLimit(42992)
	f.push("upKnown", "later")
	f.expectStored("upKnown", "all", "held", "later")
}

func TestOneSenderHoldsATenthOfTheStoreAtMost(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "cache-size-limit=100K", "behind-proxy=true", "visitor-request-limit-exempt-hosts=10.0.0.1")
	body := strings.Repeat("x", 4000)
	f.push("upA", body)
	f.push("upB", body)
	f.post("/upC?up=1", body).expectLimit(42993)
	f.from("192.0.2.1").push("upC", body)
	f.expectStored("upA", "all", body)
	f.push("upD", body)
	for range 3 {
		f.from("10.0.0.1").push("upC", body)
	}
}

func TestHundredsOfPhonesAndAHomeserverShareOneAddressByDefault(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership)
	phones := make([]*feed, 300)
	for i := range phones {
		name := fmt.Sprintf("up%012d", i)
		f.as("alice").get("/" + name + "/auth").expect(200)
		phones[i] = f.as("alice").subscribe("/" + name + "/ws?since=none")
		f.notify(notification(fmt.Sprint("$", i), endpoint(name)))
	}
	for i, phone := range phones {
		phone.expect(reducedTo(fmt.Sprint("$", i)))
	}
	equal(t, "open streams", f.metric("ntfy_subscribers_total"), "300")
}
