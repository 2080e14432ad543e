package e2e

import (
	"bufio"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

func TestRecipeCommandsWorkBeforeFirstStart(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	in.runRecipeCommands()
	in.start()

	topic := newEndpointTopic()
	phone := in.connectPhone(pushUser, topic, "none")
	in.push(topic, "hello")
	if got := phone.receive(); got.Topic != topic || got.Message != "hello" {
		t.Errorf("the phone received %+v, want hello on %s", got, topic)
	}

	for _, refused := range []struct {
		what, method, path string
		header             http.Header
	}{
		{"an anonymous read", http.MethodGet, "/" + topic + "/json?poll=1", http.Header{}},
		{"an anonymous write elsewhere", http.MethodPost, "/alerts", http.Header{}},
		{"a write by the reader", http.MethodPost, "/" + topic, pushUser.header()},
	} {
		reply, err := in.client.do(refused.method, in.baseURL+refused.path, refused.header, nil)
		must.Succeed(t, err)
		if reply.status != http.StatusForbidden {
			t.Errorf("%s got status %d, want 403", refused.what, reply.status)
		}
	}
}

func TestRecipeAnsweredPushesSurviveKill(t *testing.T) {
	t.Parallel()
	const killAfter, atMost = 40, 900 // within one endpoint's budget
	in := startAppliance(t)
	topic := newEndpointTopic()

	// The sender carries on, so the kill lands in the middle of a push.
	answers := make(chan string, atMost)
	var sendErr error
	go func() {
		defer close(answers)
		for i := range atMost {
			text := strconv.Itoa(i)
			if sendErr = in.tryPush(topic, text); sendErr != nil {
				return
			}
			answers <- text
		}
	}()
	var answered []string
	for text := range answers {
		if answered = append(answered, text); len(answered) == killAfter {
			in.kill()
		}
	}
	if len(answered) < killAfter {
		t.Fatalf("the sender failed before the kill: %v", sendErr)
	}

	in.start()
	phone := in.connectPhone(pushUser, topic, "all")
	in.push(topic, "end")
	got := phone.receiveUntil("end")
	// The last push may have been stored although its answer was lost.
	interrupted := strconv.Itoa(len(answered))
	if !slices.Equal(got, answered) && !slices.Equal(got, append(answered, interrupted)) {
		t.Errorf("after the restart the phone received %v, want %v", got, answered)
	}
}

func TestRecipeRemovingUserEndsStream(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	topic := newEndpointTopic()
	phone := in.connectPhone(pushUser, topic, "none")

	in.run("user", "remove", pushUser.name)
	in.push(topic, "not for a removed user")
	phone.expectEnd()
}

func TestRecipeStopsPromptlyWithOpenStreams(t *testing.T) {
	t.Parallel()
	const prompt = 3 * time.Second
	in := startAppliance(t)
	phone := in.connectPhone(pushUser, newEndpointTopic(), "none")
	for _, form := range []string{"json", "sse", "raw"} {
		holdStream(t, in, "/"+newEndpointTopic()+"/"+form)
	}

	began := time.Now()
	in.stop()
	if took := time.Since(began); took > prompt {
		t.Errorf("stopping took %s, want at most %s", took, prompt)
	}
	phone.expectEnd()
}

// holdStream opens an HTTP stream as pushUser and leaves it open.
func holdStream(t *testing.T, in *installation, path string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, in.baseURL+path, nil)
	must.Succeed(t, err)
	request.Header = pushUser.header()
	response, err := in.client.http.Do(request)
	must.Succeed(t, err)
	t.Cleanup(func() { response.Body.Close() })

	first, err := bufio.NewReader(response.Body).ReadString('\n')
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s, first line %q, error %v", path, response.Status, first, err)
	}
}
