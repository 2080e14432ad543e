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

const ellipsis = "…"

// shorten fits a text into limit bytes by a marked cut in its middle. It keeps
// more of the end, where a job's output says how it went.
func shorten(text string, limit int) string {
	const mark = "\n[" + ellipsis + "]\n"
	if len(text) <= limit {
		return text
	}
	room := max(0, limit-len(mark))
	start, end := cut(text, room/3), text[len(text)-(room-room/3):]
	return cut(start+mark+strings.ToValidUTF8(end, ""), limit)
}
