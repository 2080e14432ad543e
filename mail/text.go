package mail

import (
	"strings"
	"unicode/utf8"
)

// cut shortens valid UTF-8 to at most limit bytes of whole characters.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
