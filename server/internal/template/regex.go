package template

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	maxPattern = 1024

	// A search cannot be interrupted, so it pays beforehand for its worst case, in
	// which each instruction visits each byte. That is rare, hence the low price.
	visitsPerStep   = 256
	instructionSize = 256
)

// A pattern has no Regexp if it is invalid.
type pattern struct {
	*regexp.Regexp
	visits int64 // for each byte of the text
}

// pattern compiles each expression once, however many turns of a loop use it.
func (m *meter) pattern(expr string) pattern {
	if len(expr) > maxPattern {
		panic(faultPattern)
	}
	p, known := m.patterns[expr]
	if known {
		return p
	}
	m.step(32 * int64(len(expr)))
	if tree, err := syntax.Parse(expr, syntax.Perl); err == nil {
		size := m.instructions(tree)
		m.spend(size, instructionSize)
		p.Regexp, _ = regexp.Compile(expr)
		p.visits = int64(size) * int64(1+tree.MaxCap()/4) // each thread copies the groups
	}
	m.patterns[expr] = p
	return p
}

// instructions estimates the size of a program, and pays for its character classes.
func (m *meter) instructions(tree *syntax.Regexp) int {
	m.spend(len(tree.Rune), itemSize)
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += m.instructions(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(1, tree.Min, tree.Max)
	}
	return size
}

// searchOnce pays for one search.
func (m *meter) searchOnce(expr, s string) *regexp.Regexp {
	p := m.pattern(expr)
	if p.Regexp == nil {
		panic(faultPattern)
	}
	m.step(p.visits * int64(len(s)) / visitsPerStep)
	return p.Regexp
}

// searchAll pays for finding the first matches, or all if most is negative, and
// counts them. Each search may read to the end of the text, so it tries no more
// of them than the meter could pay for.
func (m *meter) searchAll(expr, s string, most int) (_ *regexp.Regexp, count int) {
	re := m.searchOnce(expr, s)
	visits := m.pattern(expr).visits
	affordable := int(m.steps * visitsPerStep / (visits*int64(len(s)) + visitsPerStep))
	if most < 0 || most > affordable {
		most = affordable + 1
	}
	count = len(re.FindAllStringIndex(s, most))
	m.step(int64(count) * (visits*int64(len(s)) + visitsPerStep) / visitsPerStep)
	if count > affordable {
		panic(ErrTooSlow)
	}
	return re, count
}

// regexMatch takes an invalid expression for one that does not match.
func regexMatch(m *meter, expr, s string) bool {
	return m.pattern(expr).Regexp != nil && m.searchOnce(expr, s).MatchString(s)
}

func regexFindAll(m *meter, expr, s string, most int) []string {
	re, _ := m.searchAll(expr, s, most)
	return re.FindAllString(s, most)
}

func regexSplit(m *meter, expr, s string, most int) []string {
	re, _ := m.searchAll(expr, s, most)
	return re.Split(s, most)
}

func regexReplaceAll(m *meter, expr, s, with string) string {
	re, count := m.searchAll(expr, s, -1)
	fit(count, len(with))
	fit(strings.Count(with, "$"), len(s)) // matches do not overlap, so each $1 copies s at most once
	return re.ReplaceAllString(s, with)
}

func regexReplaceAllLiteral(m *meter, expr, s, with string) string {
	re, count := m.searchAll(expr, s, -1)
	fit(count, len(with))
	return re.ReplaceAllLiteralString(s, with)
}
