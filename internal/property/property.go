// Package property runs property tests from a fixed seed, so that a test fails
// because of a change and never by chance. -rapid.seed tries other inputs.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceFunc(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
})

// Check is rapid.Check with the seed fixed.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	fixSeed()
	rapid.Check(t, holds)
}
