package server

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/limit/turns"
	"github.com/tacet-push/tacet/server/internal/api"
)

func TestPassingFaultsAskForARetry(t *testing.T) {
	for _, fault := range []error{acl.ErrStale, acl.ErrBusy, broker.ErrUnavailable, context.DeadlineExceeded} {
		e := api.Public(fmt.Errorf("while saving: %w", fault))
		if e.Status() != http.StatusServiceUnavailable || e.RetryAfter == 0 {
			t.Errorf("%q gives %d and a wait of %s, want 503 and a wait", fault, e.Code, e.RetryAfter)
		}
	}
}

func TestSenderThatFillsTheTemplateQueueRefusesOnlyItself(t *testing.T) {
	f := newFixture(t, "behind-proxy=true")
	f.server.renders = turns.NewQueue[acl.Payer](2, 1)
	greedy := f.server.budgets.Visitor(acl.Caller{}, netip.MustParseAddr("192.0.2.1")).Payer()
	leave, _ := f.server.renders.Enter(t.Context(), greedy)

	c := f.with("Template: yes", "Message: {{.a}}")
	c.from("192.0.2.1").post("/news", `{"a":"first"}`).expect(errTemplatesBusy.Code)
	c.from("192.0.2.2").post("/news", `{"a":"other"}`).expect(http.StatusOK)
	leave()
	c.from("192.0.2.1").post("/news", `{"a":"again"}`).expect(http.StatusOK)
	f.expectStored("news", "all", "other", "again")
}
