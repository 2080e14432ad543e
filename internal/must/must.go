// Package must ends a program or a test at an error that only a mistake in the
// code can cause.
package must

// Get returns the value, and panics if there is an error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A Test is what Succeed needs of a *testing.T.
type Test interface {
	Helper()
	Fatal(args ...any)
}

// Succeed fails the test at once if there is an error.
func Succeed(t Test, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
