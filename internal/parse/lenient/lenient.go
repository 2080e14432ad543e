// Package lenient reads text, quantities and JSON as people and their tools really write them.
package lenient

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEmpty means that there is no JSON at all.
var ErrEmpty = errors.New("the body is empty")

// Text returns UTF-8. What is valid stays, and any other byte is taken as Latin-1, in its Windows form.
func Text(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var text strings.Builder
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			r = charmap.Windows1252.DecodeByte(s[i])
		}
		text.WriteRune(r)
	}
	return text.String()
}

// document returns UTF-8 with no byte-order mark, and also reads UTF-16 that has one.
func document(data []byte) []byte {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = decoded
	}
	return []byte(Text(string(data)))
}

// What editors, mail programs and web pages put in place of line ends, spaces and nothing.
var invisibles = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n",
	"\u00a0", " ", "\u2007", " ", "\u2009", " ", "\u202f", " ", "\u3000", " ",
	"\u200b", "", "\u200e", "", "\u200f", "", "\u2060", "", "\ufeff", "",
)

// Plain gives text ordinary line ends and spaces, and drops what cannot be seen.
func Plain(text string) string { return invisibles.Replace(text) }

// Key returns a key or a certificate that was saved or pasted, with no blanks around its lines.
func Key(data []byte) []byte {
	var key []byte
	for line := range strings.Lines(Plain(string(document(data)))) {
		key = append(append(key, strings.TrimSpace(line)...), '\n')
	}
	return key
}

// Line is the number of the line that holds an offset.
func Line(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}

// JSON decodes one value. Its error gives the line and the cause, and quotes nothing.
func JSON[T any](data []byte, into *T) error {
	data = bytes.TrimRight(document(data), "\x00 \t\r\n")
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(into)
	at := func(offset int64, problem string) error {
		return fmt.Errorf("line %d: %s", Line(data, int(offset)), problem)
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return at(e.Offset-1, "this is not JSON; look for a curly or single quote, a stray comma, a comment or a line break in a string")
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// A field's path holds the names that the program declares, and no map keys.
		return at(e.Offset, fmt.Sprintf("%s must be of type %s", cmp.Or(e.Field, "the body"), kindOf(e.Type)))
	}
	switch {
	case errors.Is(err, io.EOF):
		return ErrEmpty
	case errors.Is(err, io.ErrUnexpectedEOF):
		return at(int64(len(data)), "the JSON stops before its end")
	case err != nil:
		return at(decoder.InputOffset(), "a value is not one of those allowed")
	case int(decoder.InputOffset()) < len(data):
		rest := bytes.TrimSpace(data[decoder.InputOffset():])
		return at(int64(len(data)-len(rest)), "something follows the JSON; send one object at a time")
	}
	return nil
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Slice:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	default:
		return "whole number"
	}
}

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_", "=", "")

// Base64 takes either alphabet, padded or not, and returns nil for anything else.
func Base64(text string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(toURLAlphabet.Replace(text))
	if err != nil {
		return nil
	}
	return data
}
