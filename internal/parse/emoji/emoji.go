// Package emoji knows which of a message's tags stand for an emoji.
package emoji

import "github.com/yuin/goldmark-emoji/definition"

// Of returns the emoji that a tag names, or "".
func Of(tag string) string {
	if e, ok := definition.Github().Get(tag); ok && e.IsUnicode() {
		return string(e.Unicode)
	}
	return ""
}
