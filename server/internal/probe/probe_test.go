package probe

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/server/internal/api"
)

func TestProbesAreBoundedAndExpire(t *testing.T) {
	s := NewSet(new(config.Config), nil)
	first, err := s.Start()
	must.Succeed(t, err)
	for range maxProbes - 1 {
		_, err = s.Start()
		must.Succeed(t, err)
	}
	if secret, err := s.Start(); secret != "" || err == nil {
		t.Errorf("one too many: got %q and %v", secret, err)
	}

	s.open[first].expires = time.Now()
	r := &api.Request{Request: httptest.NewRequest(http.MethodGet, first.Path("json"), nil), Writer: httptest.NewRecorder()}
	if err := api.NewTable(s.Routes()).Find(r).Handle(r); !errors.Is(err, api.ErrNotFound) {
		t.Errorf("expired: got %v", err)
	}
	_, err = s.Start() // its place is free
	must.Succeed(t, err)
}
