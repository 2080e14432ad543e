package server

import (
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

const withOwnership = "unifiedpush-ownership=true"

func TestFirstReadGetsHeldPushesWhateverItsCursor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for name, since := range map[string]string{"upA": "", "upB": "none", "upC": "latest", "upD": "all", "upE": "4000000000"} {
		first := f.push(name, "first")
		f.push(name, "second")
		phone := f.subscribe("/" + name + "/ws?since=" + since)
		f.push(name, "live")
		equal(t, "held push since "+since, phone.next(), first)
		phone.expect("second", "live")
	}
}

func TestHeldPushesMoveToTheHeadOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.expectStored("upOld", "")
	held := f.push("upNew", "held")
	cursor := f.push("upOld", "seen").ID
	f.push("upOld", "missed")

	// None of these is a read.
	f.get("/upNew/auth").expect(200)
	f.get("/upNew/json?since=nonsense").expect(40008)
	f.get("/upNew/ws").expect(40016)
	later := f.push("upOld", "later").ID

	f.expectStored("upOld,upNew", cursor, "missed", "later", "held")
	f.expectStored("upOld,upNew", later, "held") // the first answer may have been lost
	f.expectStored("upOld,upNew", held.ID)
}

func TestOnlyALiteralNoneReplaysAKnownEndpoint(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.expectStored("upPhone", "")
	f.push("upPhone", "stored")
	f.publish("news", "ordinary")
	none, absent := f.subscribe("/upPhone,news/json?since=none"), f.subscribe("/upPhone,news/json")
	f.push("upPhone", "live")
	none.expect("stored", "live")
	absent.expect("live")
}

func TestUnifiedPushTopicsSaysWhatAnEndpointIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "unifiedpush-topics=push-*")
	f.push("push-1", "held")
	f.push("upPhone", "ordinary")
	f.expectStored("push-1,upPhone", "none", "held")
}

func TestOrdinaryMessagesToALookAlikeTopicAreNoPushes(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership, "visitor-request-limit-burst=4", "visitor-request-limit-replenish=1h",
		"unifiedpush-push-limit-burst=1", "unifiedpush-unread-limit-burst=1",
		"unifiedpush-push-limit-replenish=1h", "unifiedpush-unread-limit-replenish=1h")
	f.publish("uptime-monitor", "1")
	f.publish("uptime-monitor", "2")
	alice, bob := f.as("alice").subscribe("/uptime-monitor/json?since=none"), f.as("bob").subscribe("/uptime-monitor/json")
	f.publish("uptime-monitor", "3")
	f.publish("uptime-monitor", "4")
	alice.expect("3", "4")
	bob.expect("3", "4")
	f.as("bob").expectStored("uptime-monitor", "all", "1", "2", "3", "4")
	f.post("/uptime-monitor", "5").expect(42901)
}

func TestFirstLoggedInReadClaimsAnEndpoint(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership)
	alice, bob, root := f.as("alice"), f.as("bob"), f.as("root")
	f.push("upPolled", "1")
	bob.get("/upPolled,upStreamed/auth").expect(200)
	bob.get("/upPolled,upStreamed/ws").expect(40016)
	bob.get("/upPolled,upStreamed,forbidden/json").expect(40301)
	root.expectStored("upPolled,upStreamed", "all", "1")

	alice.expectStored("upPolled", "all", "1")
	owner := alice.subscribe("/upStreamed/ws")
	other := bob.subscribe("/upPolled,upStreamed,upBob/ws?since=all")
	f.push("upPolled", "2")
	f.push("upStreamed", "3")
	f.push("upBob", "4")
	owner.expect("3")
	other.expect("4")

	bob.get("/upPolled/auth").expectJSON(`{"success":true}`)
	for _, since := range []string{"all", "none", "latest"} {
		bob.expectStored("upPolled,upStreamed", since)
	}
	f.bearing(f.token("alice")).expectStored("upPolled,upStreamed,upBob", "all", "1", "2", "3")
	root.expectStored("upPolled,upStreamed,upBob", "all", "1", "2", "3", "4")
}

func TestClaimSilencesAnOpenAnonymousStream(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership)
	must.Succeed(t, f.access.SetRule(acl.Everyone, "up*", acl.ReadWrite))
	anonymous := f.subscribe("/upPhone,upFree/json")
	f.as("alice").expectStored("upPhone", "all")
	f.push("upPhone", "private")
	f.push("upFree", "end")
	anonymous.expect("end")
}

func TestWithoutOwnershipEveryReaderGetsPushes(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	f.push("upPhone", "shared")
	f.as("alice").expectStored("upPhone", "all", "shared")
	f.as("bob").expectStored("upPhone", "all", "shared")
}

func TestOwnershipExpires90DaysAfterTheLastRead(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership)
	f.push("upPhone", "push")
	f.as("alice").expectStored("upPhone", "all", "push")
	must.Succeed(t, f.server.Upkeep(t.Context(), time.Now().AddDate(0, 0, 88)))
	f.as("bob").expectStored("upPhone", "all")
	must.Succeed(t, f.server.Upkeep(t.Context(), time.Now().AddDate(0, 0, 92)))
	f.as("bob").expectStored("upPhone", "all", "push")
}

func TestRefusedHandshakeIsNoRead(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "unifiedpush-ownership=true")
	f.push("upA", "held")
	bob := f.as("bob").with("Connection: Upgrade", "Upgrade: websocket")
	bob.with("Sec-WebSocket-Version: 8", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==").get("/upA/ws").expect(40016)
	bob.with("Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: short").get("/upA/ws").expect(40016)
	f.as("alice").subscribe("/upA/json").expect("held")
}
