package standin

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"sync"
)

// A Reply is a provider's answer. Its zero value is success.
type Reply struct {
	Status int // 0 means 200
	// Reason is the APNs reason, the OAuth error, or the FCM errorCode, without
	// which an FCM error has no FcmError detail.
	Reason     string
	RetryAfter string // sent as it is: seconds or an HTTP date
	BlameField string // FCM: adds a google.rpc.BadRequest detail for this field
	Raw        string // a body to send instead of JSON
	Stall      bool   // never answer, until the client gives up or Close
	Reset      bool   // reset the HTTP/2 stream
	GoAway     bool   // answer, then send GOAWAY and close the connection
}

type object = map[string]any

func refuse(status int, reason string) *Reply { return &Reply{Status: status, Reason: reason} }

func (r Reply) status() int {
	if r.Stall || r.Reset {
		return 0
	}
	return cmp.Or(r.Status, http.StatusOK)
}

func (r Reply) succeeds() bool { return r.status() == http.StatusOK }

// write acts out the reply, with the provider's own body if there is one.
func (r Reply) write(w http.ResponseWriter, request *http.Request, body object) {
	if r.Stall {
		<-request.Context().Done()
	}
	if r.Stall || r.Reset {
		panic(http.ErrAbortHandler)
	}
	if r.GoAway {
		w.Header().Set("Connection", "close") // net/http turns this into GOAWAY
	}
	if r.RetryAfter != "" {
		w.Header().Set("Retry-After", r.RetryAfter)
	}
	switch {
	case r.Raw != "":
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(r.status())
		_, _ = io.WriteString(w, r.Raw)
	case body != nil:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(r.status())
		_ = json.NewEncoder(w).Encode(body)
	default:
		w.WriteHeader(r.status())
	}
}

// scripts holds the replies still to be given, by target.
type scripts struct {
	mu      sync.Mutex
	pending map[string][]Reply
}

func (s *scripts) add(target string, replies []Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[string][]Reply{}
	}
	s.pending[target] = append(s.pending[target], replies...)
}

// next takes a target's next reply. A refusal comes first, and leaves the script as it was.
func (s *scripts) next(target string, refusal *Reply) Reply {
	if refusal != nil {
		return *refusal
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	replies := s.pending[target]
	if len(replies) == 0 {
		return Reply{}
	}
	s.pending[target] = replies[1:]
	return replies[0]
}
