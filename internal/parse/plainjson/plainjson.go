// Package plainjson writes JSON that is not meant to stand inside HTML.
package plainjson

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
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

// AppendString appends what Marshal gives for a string, and is quick for plain ASCII.
func AppendString(b []byte, s string) []byte {
	start := len(b)
	b = append(b, '"')
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case ' ' <= c && c < utf8.RuneSelf:
			b = append(b, c)
		default:
			quoted, _ := Marshal(s) // a string always encodes
			return append(b[:start], quoted...)
		}
	}
	return append(b, '"')
}
