package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTraceFollowsOneEndpoint(t *testing.T) {
	t.Parallel()
	in, topic := startAppliance(t), newEndpointTopic()
	trace := launch(t, in.tacet("trace", in.endpoint(topic)))
	shown := 0
	expect := func(patterns ...string) {
		t.Helper()
		for _, pattern := range patterns {
			trace.await(pattern, func() bool { return len(trace.stdout.lines()) > shown })
			if line := trace.stdout.lines()[shown]; !regexp.MustCompile(pattern).MatchString(line) {
				t.Fatalf("the trace says %q, want %s", line, pattern)
			}
			shown++
		}
	}
	notify := func(pushKey string) {
		in.expectAnswer("POST", "/_matrix/push/v1/notify", http.Header{}, `{"notification":{"devices":[{"pushkey":"`+pushKey+`"}]}}`, 200, "")
	}

	expect("an endpoint that no phone has read yet")
	in.push(newEndpointTopic(), "for another")
	in.push(topic, "secret text")
	expect(`accepted +a push of 11 bytes from someone with no login`, `stored +\w{12} until it expires in 12 hours`, `waiting +\w{12} for the endpoint's first read`)
	notify("https://wrong.example/" + topic)
	expect(`refused .* under https://wrong\.example, not base-url`)
	in.expectAnswer("GET", "/"+topic+"/json", http.Header{}, "", 403, "")
	expect(`refused +GET /\{topics\}/json by someone with no login: forbidden \(40301\)`)
	phone := in.connectPhone(pushUser, topic, "none")
	phone.receive()
	phone.disconnect()
	expect(`reader +a read began, by push_user`, `sent +\w{12} to push_user`, `reader +a stream ended \(client\)`)

	status := outputOf(t, in.tacet("status"))
	for _, want := range []string{`open streams +0`, `messages stored +2,`, `first read +1`, `foreign_origin +1`, `forbidden \(40301\) +1`} {
		if !regexp.MustCompile(want).MatchString(status) {
			t.Errorf("the status lacks %s:\n%s", want, status)
		}
	}
	trace.signal(os.Interrupt)
	if trace.expectSuccess(); strings.Contains(trace.output(), "secret") {
		t.Error("the trace shows a message's text")
	}
	in.stop()
	in.expectRefusal("no server is running", "status")
}
