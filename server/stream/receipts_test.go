package stream

import (
	"slices"
	"testing"

	"github.com/tacet-push/tacet/broker"
)

func TestOnlyThePongOfARecentPingConfirms(t *testing.T) {
	var confirmed []broker.Seq
	r := &receipts{confirm: func(seq broker.Seq) { confirmed = append(confirmed, seq) }}
	var pings [][]byte
	for i := range len(r.places) + 1 {
		pings = append(pings, r.ask(broker.Seq(100+i)))
	}
	for _, pong := range [][]byte{nil, []byte("not sent"), pings[0], pings[1], pings[32]} {
		r.answered(pong)
	}
	if !slices.Equal(confirmed, []broker.Seq{101, 132}) {
		t.Errorf("confirmed %v", confirmed)
	}
}
