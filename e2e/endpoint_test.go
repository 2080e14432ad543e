package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/tacet-push/tacet/internal/must"
)

// newEndpointTopic invents a topic as the ntfy Android app does for UnifiedPush.
func newEndpointTopic() string {
	return "up" + rand.Text()[:12]
}

// endpoint returns the URL that a phone hands out for topic.
func (in *installation) endpoint(topic string) string {
	return in.baseURL + "/" + topic + "?up=1"
}

// tryPush posts text to an endpoint anonymously. Any answer but 200 is an error.
func (in *installation) tryPush(topic, text string) error {
	reply, err := in.client.do(http.MethodPost, in.endpoint(topic), http.Header{}, strings.NewReader(text))
	if err == nil && reply.status != http.StatusOK {
		return fmt.Errorf("push %q: status %d: %s", text, reply.status, reply.body)
	}
	return err
}

func (in *installation) push(topic, text string) {
	in.t.Helper()
	must.Succeed(in.t, in.tryPush(topic, text))
}
