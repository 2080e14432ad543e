package ratelimit

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTableThatIsNeverSweptKeepsOnlyItsBusySpenders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := NewTable(Rate{Burst: 2, Replenish: time.Minute})
		for visitor := range 2000 { // each has recovered ten visitors later
			table.Allow(KeyOf(visitor))
			time.Sleep(6 * time.Second)
		}
		if n := table.Len(); n > 100 {
			t.Errorf("%d spenders are remembered, and 10 have spent anything", n)
		}
	})
}

func TestFloodOfNewSpendersNeitherLocksOutNorPardons(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, greedy := NewTable(Rate{Burst: 2, Replenish: time.Minute}), KeyOf("greedy")
		table.limit = 100
		table.Take(greedy, 2)
		for visitor := range 1000 {
			if !table.Allow(KeyOf(visitor)) {
				t.Fatalf("spender %d was refused its first token", visitor)
			}
		}
		if n, wait := table.Len(), table.Take(greedy, 1); n != table.limit || wait != time.Minute {
			t.Errorf("got %d spenders and a wait of %s, want %d and a minute", n, wait, table.limit)
		}
	})
}
