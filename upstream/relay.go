package upstream

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Relay is an ntfy server that can wake the iOS app, which then fetches the
// message from here.
type Relay struct {
	settings config.Relay
	lane     *Lane
	pool     *Pool
}

func (q *Queue) newRelay(settings config.Relay) *Relay {
	return &Relay{settings, q.NewLane(PlatformRelay, settings.URL.String()), q.Network.NewPool()}
}

// Ping announces a message once for each URL under which an app may know its topic.
func (r *Relay) Ping(name topic.Name, id broker.ID) {
	for _, base := range r.settings.BaseURLs {
		sum := sha256.Sum256([]byte(base + "/" + string(name)))
		path := "/" + hex.EncodeToString(sum[:])
		_ = r.lane.Add(Wake{To: path, Window: r.settings.Window, Send: func(ctx context.Context) Outcome { // a relay retires nobody
			return r.call(ctx, http.MethodPost, path, http.Header{"X-Poll-Id": {string(id)}})
		}})
	}
}

func (r *Relay) call(ctx context.Context, method, path string, header http.Header) Outcome {
	response, _, err := r.pool.call(ctx, method, r.settings.URL.String()+path, r.settings.AccessToken, header, nil)
	if err != nil {
		return Unanswered(err)
	}
	o := Answered(&response, "")
	o.everyone = response.StatusCode == http.StatusTooManyRequests // its quota is this server's, not a topic's
	return o
}

func (r *Relay) probe(ctx context.Context) Outcome {
	if r.settings.AccessToken != "" {
		return r.call(ctx, http.MethodGet, "/v1/account", http.Header{})
	}
	return r.call(ctx, http.MethodGet, "/v1/health", http.Header{})
}
