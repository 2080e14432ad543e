package topic

import (
	"errors"
	"slices"
	"strings"
)

// ErrPattern says what a pattern may be. It never quotes the pattern.
var ErrPattern = errors.New("a topic pattern is 1 to 64 letters, digits, _, - and *")

// A Pattern matches whole topic names. A * stands for any run of characters,
// including none.
type Pattern string

// ParsePattern checks that s is a pattern.
func ParsePattern(s string) (Pattern, error) {
	if !spelled(s, func(c byte) bool { return c == '*' || isNameByte(c) }) {
		return "", ErrPattern
	}
	return Pattern(s), nil
}

// Matches reports whether the pattern covers the name.
func (p Pattern) Matches(name Name) bool {
	literal, pattern, wild := strings.Cut(string(p), "*")
	if !wild {
		return literal == string(name)
	}
	rest, ok := strings.CutPrefix(string(name), literal)
	for ok {
		if literal, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(rest, literal)
		}
		_, rest, ok = strings.Cut(rest, literal)
	}
	return false
}

// Sample returns a name that the pattern covers, and that no rule is likely to single out.
func (p Pattern) Sample() Name { return Name(strings.ReplaceAll(string(p), "*", "q7Zk2Xv9Jw4R")) }

// Patterns match what any one of them matches.
type Patterns []Pattern

// Matches reports whether one of the patterns covers the name.
func (ps Patterns) Matches(name Name) bool {
	return slices.ContainsFunc(ps, func(p Pattern) bool { return p.Matches(name) })
}
