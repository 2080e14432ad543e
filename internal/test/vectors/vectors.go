// Package vectors gives tests the published vectors, which are kept outside the
// repository because of their licences.
package vectors

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
)

// Hex is bytes that JSON spells in hexadecimal.
type Hex []byte

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Fields returns what looks up a file's hexadecimal fields by their paths.
func Fields(t *testing.T, name string) func(path string) []byte {
	t.Helper()
	var text json.RawMessage
	Read(t, name, &text)
	return func(path string) []byte {
		t.Helper()
		value, err := hex.DecodeString(gjson.GetBytes(text, path).Str)
		if err != nil || len(value) == 0 {
			t.Fatalf("%s has no hexadecimal %s", name, path)
		}
		return value
	}
}

// Read decodes a JSON file in the folder that TACET_VECTORS names. Without it the
// test is skipped, or under CI fails.
func Read[T any](t *testing.T, name string, into *T) {
	t.Helper()
	folder := os.Getenv("TACET_VECTORS")
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); folder == "" || err != nil {
		programs.GiveUp(t, "TACET_VECTORS does not name a folder with %s; CONTRIBUTING.md lists the sources", name)
	}
	ReadFile(t, path, into)
}

// ReadFile decodes a JSON file of the project's own vectors.
func ReadFile[T any](t *testing.T, path string, into *T) {
	t.Helper()
	data, err := os.ReadFile(path)
	must.Succeed(t, err)
	must.Succeed(t, json.Unmarshal(data, into))
}
