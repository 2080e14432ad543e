// Package property runs property tests from a fixed seed, so that a test fails
// because of a change and never by chance. -rapid.seed tries other inputs.
package property

import (
	"flag"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceFunc(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
})

// CheckFew is Check with a tenth of the tries, for a property that is slow to
// try. No other property test may run meanwhile.
func CheckFew(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	checks := flag.Lookup("rapid.checks").Value
	all, _ := strconv.Atoi(checks.String())
	defer checks.Set(checks.String()) //nolint:errcheck // it was valid before
	_ = checks.Set(strconv.Itoa(max(1, all/10)))
	Check(t, holds)
}

// Check is rapid.Check with the seed fixed.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	fixSeed()
	rapid.Check(t, holds)
}
