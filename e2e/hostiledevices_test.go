package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/sunup"
)

// These floods come from the address of the honest phones and senders, as they do behind a NAT.

func TestFaultFloodOfGuessedInvitations(t *testing.T) {
	s, honest := startFloodScene(t)
	link, requests := s.invite("ann"), floodSize(200, 50_000)
	codes := honest.flood(http.MethodPost, requests, func(i int) (string, http.Header, string) {
		return s.baseURL + "/v1/invite/" + []string{"status", "accept"}[i%2], http.Header{}, fmt.Sprintf(`{"device":"ann","secret":"guess%d"}`, i)
	})
	if codes[40490] != requests {
		t.Error("want every guess to be refused alike")
	}
	s.expectAnswer(http.MethodPost, "/v1/invite/accept", http.Header{}, claimOf(link), http.StatusOK, "tk_")
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}

func TestFaultFloodOfPushesToChannels(t *testing.T) {
	room := floodSize(1<<20, 8<<20) // the honest endpoint's tenth must hold its pushes for as long as the flood lasts
	s, honest := startFloodScene(t, fmt.Sprint("NTFY_CACHE_SIZE_LIMIT=", room))
	phone := s.connectSunup(s.deviceToken("ann"), "")
	wanted, away := phone.Register(1, "").PushEndpoint, s.connectSunup(s.deviceToken("ben"), "")
	flooded := away.Register(1, "").PushEndpoint
	away.Leave()

	requests, push := floodSize(200, 50_000), strings.Repeat("x", 4000)
	madeUp := func(i int) string { return fmt.Sprintf("%s/v1/push/%043d", s.baseURL, i) }
	codes := honest.flood(http.MethodPost, requests, func(i int) (string, http.Header, string) {
		return []string{flooded, madeUp(i)}[i%2], http.Header{"Ttl": {"600"}}, push
	})
	if codes[41002] != requests/2 || codes[http.StatusCreated] == 0 || codes[50790] == 0 {
		t.Error("want the made-up channels to be gone, and the real one to fill its share")
	}
	s.expectAtMost("the channel's pushes", float64(codes[http.StatusCreated]*len(push)), float64(room/10))
	codes = honest.flood(http.MethodDelete, requests, func(i int) (string, http.Header, string) {
		return madeUp(i) + "/AAAAAAAAAAAA", http.Header{}, ""
	})
	if codes[42901] == 0 || codes[42901]+codes[http.StatusNoContent] != requests {
		t.Error("want withdrawals to spend the budget for requests")
	}
	s.expectPush(wanted, "honest", http.StatusCreated)
	phone.Expect("honest")
	s.expectAtMost("disk", s.diskUse("cache.db*"), float64(room+logOnDisk))
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}

func TestFaultFloodOfAutopushClients(t *testing.T) {
	const channels = 20
	s, honest := startFloodScene(t, fmt.Sprint("TACET_UNIFIEDPUSH_FIRST_READ_LIMIT_BURST=", channels), "TACET_UNIFIEDPUSH_FIRST_READ_LIMIT_REPLENISH=1h")
	token, greedy := s.deviceToken("ann"), s.connectSunup(s.deviceToken("greedy"), "")
	for i := range floodSize(100, 5000) {
		socket, err := s.dial(t.Context(), []string{"/v1/autopush", fmt.Sprintf("/v1/autopush/tk_%029d", i)}[i%2], nil)
		must.Succeed(t, err)
		defer socket.Close()
		_ = socket.WriteJSON(map[string]string{"messageType": "hello"}) // most have been hung up on
	}
	if open := s.gauge("process_open_fds"); open > 90 {
		t.Errorf("%.0f descriptors are open, though an address has 30 streams without a login", open)
	}
	for n := range 2 * channels {
		if greedy.Register(n, "").Status != http.StatusOK {
			greedy.Next("unregister")
		}
	}
	if n := s.gauge("tacet_autopush_channels"); n == 0 || n > channels {
		t.Errorf("one device has %.0f channels, on a budget of %d", n, channels)
	}
	babbler := sunup.Dial(t, s.baseURL+"/v1/autopush/"+token, nil).Hello("")
	for range 2000 {
		_ = babbler.WriteJSON(struct{}{}) // until it is dropped
	}
	s.awaitStreamsEnded("protocol", 1)

	phone := s.connectSunup(token, "")
	s.expectPush(phone.Register(1, "").PushEndpoint, "honest", http.StatusCreated)
	phone.Expect("honest")
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}

func TestFaultFloodOfAdminLoginsAndTokens(t *testing.T) {
	console, root := freeAddress(t), account{"root", "the admin's password"}
	s, honest := startFloodScene(t, "TACET_ADMIN_LISTEN="+console, "NTFY_ENABLE_LOGIN=true",
		"NTFY_AUTH_USERS="+bystander.name+":"+passwordHash(t, bystander)+":user,root:"+passwordHash(t, root)+":admin")
	requests, start := floodSize(200, 50_000), time.Now()
	codes := honest.flood(http.MethodPost, requests, func(int) (string, http.Header, string) {
		return s.baseURL + "/v1/account/token", bystander.header(), "{}"
	})
	tokens := codes[http.StatusOK]
	if codes[42901] == 0 || tokens+codes[42901] != requests {
		t.Error("want new tokens to spend the budget for requests")
	}
	guesses := floodSize(4, 50_000) // each that is judged takes a bcrypt
	codes = honest.flood(http.MethodPost, guesses, func(i int) (string, http.Header, string) {
		return "http://" + console + "/v1/admin/list-audit", fromAnywhere(account{root.name, fmt.Sprint("guess", i)}.header()), "{}"
	})
	minutes := int(time.Since(start).Minutes())
	if codes[40101] > 30+minutes || codes[40101]+codes[42909] != guesses {
		t.Error("want the console to judge the guesses of one address only, whatever they claim to come from")
	}
	trail := outputOf(t, s.tacet("audit"))
	if failed := strings.Count(trail, "login failed"); failed == 0 || failed > 1+minutes || strings.Count(trail, "\n") > tokens+failed+10 {
		t.Errorf("want an entry for each of %d tokens and each minute of guesses, and none for a refusal:\n%s", tokens, trail)
	}
	s.expectAtMost("memory", s.liveMemory(), ownMemory)
	honest.finish()
}
