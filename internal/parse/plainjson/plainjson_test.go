package plainjson

import (
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

func FuzzAppendStringAgreesWithMarshal(f *testing.F) {
	for _, text := range []string{"", "$id:example.org", `a "b" \ <c> &`, "line\n\x00\x7f", "größe \u2028", "\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := string(AppendString([]byte("["), text)), "["+string(must.Get(Marshal(text))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
