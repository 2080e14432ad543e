//go:build linux

package main

import (
	"io"
	"testing"
)

func TestCheckFindsEachFault(t *testing.T) {
	if got, want := check([]int{0, 2, 1, 2, 2, 5}, 7), (tally{missed: 3, repeated: 2, late: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestReportFailsOnAMissedTarget(t *testing.T) {
	for _, c := range []struct {
		must         target
		tacet, tuned []float64
		missed       bool
	}{
		{times(3), []float64{1, 30, 31}, []float64{10}, false},
		{times(3), []float64{1, 29, 99}, []float64{10}, true},
		{fraction(4), []float64{25}, []float64{100}, false},
		{fraction(4), []float64{26}, []float64{100}, true},
		{zero, []float64{0, 0, 0}, nil, false},
		{zero, []float64{0, 1, 0}, nil, true},
	} {
		r := row{figure{target: c.must}, map[string][]float64{"tacet": c.tacet, "tuned": c.tuned}}
		if err := report(io.Discard, nil, []row{r}); (err != nil) != c.missed {
			t.Errorf("%v against %v, target %s: %v", c.tacet, c.tuned, c.must.text, err)
		}
	}
}
