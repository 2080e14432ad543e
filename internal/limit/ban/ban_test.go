package ban

import (
	"net/netip"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

func TestFractionsAddUpExactly(t *testing.T) {
	feed := New(Settings{Window: time.Hour, Threshold: 1, Weights: []Weight{must.Get(ParseWeight("41002:0.05"))}})
	for refusals := 1; refusals <= 22; refusals++ {
		if crossed := feed.crosses(netip.MustParsePrefix("192.0.2.1/32"), feed.weight("41002")); crossed != (refusals == 21) {
			t.Errorf("refusal %d: crossed is %t", refusals, crossed)
		}
	}
}
