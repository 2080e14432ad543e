package template

import (
	"os"
	"strings"
	"testing"
)

const sample = `{"s":"héllo world","n":3,"big":1234567,"null":null,"l":["b","a","b",null],"d":{"x":1,"y":{"z":"deep"}}}`

func readTestdata(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func expectText(t *testing.T, source, document, want string) {
	t.Helper()
	if got, err := Render(t.Context(), source, []byte(document)); got != want || err != nil {
		t.Errorf("%.200s\n got %q, %v\nwant %q", source, got, err, want)
	}
}

// Each line of the file is a template and what ntfy 2.21 makes of it.
func TestFunctions(t *testing.T) {
	for line := range strings.Lines(readTestdata(t, "functions.txt")) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		expectText(t, source, sample, want)
	}
}

func TestUnlikeNtfy(t *testing.T) {
	expectText(t, `{{keys .}} {{values .d}}`, sample, "[big d l n null s] [1 map[z:deep]]")
	expectText(t, `{{dateInZone "Jan 2 2006" .big "UTC"}} {{duration .n}}`, sample, "Jan 15 1970 3s")
}
