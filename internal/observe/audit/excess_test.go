package audit

import (
	"strconv"
	"testing"
)

func TestTrailIsBoundedWhateverTheNumberOfAuthors(t *testing.T) {
	for _, c := range []struct{ authors, each, kept int }{{3, 10, 30}, {5, 3000, 10000}, {40, 1000, 20000}, {25000, 1, 20000}} {
		var all []record
		for i := range c.authors * c.each {
			all = append(all, record{Name: strconv.Itoa(i % c.authors)})
		}
		if kept := len(all) - len(excess(all)); kept != c.kept {
			t.Errorf("%d authors with %d each keep %d, want %d", c.authors, c.each, kept, c.kept)
		}
	}
}
