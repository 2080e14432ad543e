package admin

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
)

func TestAPassingFaultIsNoRefusal(t *testing.T) {
	for cause, want := range map[error]int{acl.ErrStale: 503, broker.ErrUnavailable: 503, acl.ErrNoUser: 422} {
		mux, answer := http.NewServeMux(), httptest.NewRecorder()
		handle(mux, "fail", func(context.Context, None) (None, error) { return None{}, fmt.Errorf("failing: %w", cause) })
		mux.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, pathPrefix+"fail", strings.NewReader("{}")))
		if answer.Code != want {
			t.Errorf("%v gave %d, want %d", cause, answer.Code, want)
		}
	}
}
