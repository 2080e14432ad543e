// Package plainjson writes JSON that is not meant to stand inside HTML.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal, except that <, > and & stay as they are. Escaped, each
// takes six bytes, and a script that searches the text misses it.
func Marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
