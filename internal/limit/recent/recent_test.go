package recent

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestEntriesLastTheirLifetime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New[int, int](time.Minute, 1000)
		for second := range 300 {
			m.Put(second, second)
			if value, ok := m.Get(second - 59); second >= 59 && (!ok || value != second-59) {
				t.Fatalf("at %d s an entry of 59 s is gone", second)
			}
			if _, ok := m.Get(second - 60); ok {
				t.Fatalf("at %d s an entry of 60 s is still there", second)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestAFloodPushesOutTheOldest(t *testing.T) {
	m := New[int, bool](time.Hour, 10)
	for i := range 1000 {
		m.Put(i, true)
		if _, ok := m.Get(max(0, i-10)); !ok || len(m.young)+len(m.old) > 20 {
			t.Fatalf("after %d entries it holds %d, and the tenth last is there: %t", i, len(m.young)+len(m.old), ok)
		}
	}
}
