package config

import (
	"slices"
	"strings"

	"github.com/tacet-push/tacet/internal/parse/spelling"
)

// A key is one setting under all of its names.
type key struct {
	name        string
	letter      string // ntfy's one-letter flag, if it has one
	defaultText string // the default, as an operator would write it
	meaning     string
	binding
}

// A section is the keys under one heading of the help and the manual.
type section struct {
	title string
	keys  []key
}

// keys returns every key, working or ignored.
func (d *draft) keys() []key {
	var keys []key
	for _, s := range d.sections() {
		keys = append(keys, s.keys...)
	}
	return append(keys, ignoredKeys...)
}

// Aliases returns the other spellings of a flag or a key: its name with underscores, and those given.
func Aliases(name string, others ...string) []string {
	if strings.Contains(name, "-") {
		return append([]string{strings.ReplaceAll(name, "-", "_")}, others...)
	}
	return others
}

// Variables returns the names in the environment of a flag or a key, strongest first.
func Variables(name string) []string {
	suffix := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	return []string{"TACET_" + suffix, "NTFY_" + suffix}
}

func (k key) aliases() []string { return Aliases(k.name, strings.Fields(k.letter)...) }

func (k key) isSpelled(spelling string) bool {
	return spelling == k.name || slices.Contains(k.aliases(), spelling)
}

func (k key) variables() []string {
	if k.name == "cache-batch-size" { // ntfy's one irregular variable
		return append(Variables(k.name), "NTFY_BATCH_SIZE")
	}
	return Variables(k.name)
}

// nearestKey returns the name of the key that a word is most likely meant to
// be, and whether the two look alike at all.
func nearestKey(keys []key, word string) (name string, alike bool) {
	word = strings.ToLower(strings.ReplaceAll(word, "_", "-"))
	word = strings.TrimPrefix(strings.TrimPrefix(word, "ntfy-"), "tacet-")
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return spelling.Nearest(names, word)
}
