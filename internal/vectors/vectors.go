// Package vectors gives tests the published test vectors, which are kept beside the module.
package vectors

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

// Hex returns what looks up the hexadecimal fields of a JSON file by their paths,
// or skips the test if there is no such file. The root leads to the module's.
func Hex(t *testing.T, root, file string) func(path string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "..", "shared", "vectors", file))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the vectors are not there: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	return func(path string) []byte {
		t.Helper()
		value, err := hex.DecodeString(gjson.GetBytes(text, path).Str)
		if err != nil || len(value) == 0 {
			t.Fatalf("%s has no hexadecimal %s", file, path)
		}
		return value
	}
}
