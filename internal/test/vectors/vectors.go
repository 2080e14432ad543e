// Package vectors gives tests the published vectors, which are kept beside the
// module and not in it.
package vectors

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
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

// Read decodes a JSON file under ../shared/vectors, and skips the test without it.
func Read[T any](t *testing.T, name string, into *T) {
	t.Helper()
	root, _ := os.Getwd()
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
	}
	data, err := os.ReadFile(filepath.Join(root, "..", "shared", "vectors", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/vectors/%s is missing", name)
	}
	if err := errors.Join(err, json.Unmarshal(data, into)); err != nil {
		t.Fatal(err)
	}
}
