package lenient

import (
	"bytes"
	"encoding/json"
	"strings"
)

// repeatedKey finds the first key that an object in valid JSON has twice, and returns
// both offsets. With anyCase, the outermost object's keys match as a struct's fields do.
func repeatedKey(data []byte, anyCase bool) (first, second int, found bool) {
	type member struct {
		object int // where it begins
		name   string
	}
	seen := make(map[member]int)
	var open []int
	var start, end int // of the latest string
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '{':
			open = append(open, i)
		case '}':
			open = open[:len(open)-1]
		case '"':
			for start, i = i, i+1; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			end = i + 1
		case ':':
			m := member{open[len(open)-1], unquote(data[start:end])}
			if anyCase && len(open) == 1 {
				m.name = strings.ToLower(m.name)
			}
			if first, found = seen[m]; found {
				return first, start, true
			}
			seen[m] = start
		}
	}
	return 0, 0, false
}

func unquote(quoted []byte) string {
	if !bytes.ContainsRune(quoted, '\\') {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is valid
	return text
}
