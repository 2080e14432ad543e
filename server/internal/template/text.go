package template

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// ntfy's own limits.
const (
	maxCount    = 10_000
	maxRepeated = 100_000
)

func printing(format func(...any) string) any {
	return func(m *meter, args ...any) string {
		m.weigh(args)
		return format(args...)
	}
}

var (
	// directive stops short of the verb, so that no malformed one hides the next.
	directive = regexp.MustCompile(`%[-+# 0-9.*\[\]]*`)
	width     = regexp.MustCompile(`[0-9]+|\*`)
)

// printf assumes the worst: that each verb takes the largest argument, and pads
// each of its items.
func printf(m *meter, format string, args ...any) string {
	const (
		escapedByte   = 5   // "% #x"
		longestNumber = 320 // "%f"
	)
	var largest weight
	var star float64
	for _, arg := range args {
		w := m.weigh(arg)
		largest = weight{max(largest.items, w.items), max(largest.bytes, w.bytes)}
		if v := reflect.ValueOf(arg); v.CanInt() {
			star = max(star, float64(v.Int()), -float64(v.Int()))
		}
	}
	m.step(int64(strings.Count(format, "%") + len(format)/16))
	var size float64
	for _, verb := range directive.FindAllString(format, -1) {
		padding := float64(longestNumber)
		for _, digits := range width.FindAllString(verb, -1) {
			if n, _ := strconv.ParseFloat(digits, 64); digits != "*" {
				padding += n
			} else {
				padding += star
			}
		}
		size += float64(escapedByte*largest.bytes) + padding*float64(max(1, largest.items))
	}
	if size > float64(m.bytes) {
		panic(faultMemory)
	}
	return fmt.Sprintf(format, args...)
}

func toString(m *meter, value any) string {
	m.weigh(value)
	return fmt.Sprint(value)
}

// toStrings leaves out nulls, and takes a lone value for a list of one.
func toStrings(m *meter, list any) []string {
	m.weigh(list)
	if reflect.ValueOf(list).Kind() != reflect.Slice {
		list = []any{list}
	}
	texts := []string{}
	for _, value := range items(list) {
		if value != nil {
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return texts
}

func words(format string) any {
	return func(m *meter, values ...any) string {
		texts := toStrings(m, values)
		for i, text := range texts {
			texts[i] = fmt.Sprintf(format, text)
		}
		return strings.Join(texts, " ")
	}
}

func join(m *meter, separator string, list any) string {
	texts := toStrings(m, list)
	fit(len(texts), len(separator))
	return strings.Join(texts, separator)
}

func splitList(separator string, most int, s string) []string {
	if most < 0 || most > maxCount {
		fit(strings.Count(s, separator), itemSize)
	}
	return strings.SplitN(s, separator, min(most, maxValue/itemSize+1))
}

// splitDict names the parts _0, _1 and so on, so that they can be read as fields.
func splitDict(m *meter, separator string, most int, s string) map[string]string {
	parts := splitList(separator, most, s)
	m.spend(len(parts), entrySize)
	named := make(map[string]string, len(parts))
	for i, part := range parts {
		named["_"+strconv.Itoa(i)] = part
	}
	return named
}

func trimAll(m *meter, cutset, s string) string {
	m.step(int64(len(cutset)) * int64(len(s)) / 1024)
	return strings.Trim(s, cutset)
}

// trunc keeps the first n bytes, or the last if n is negative.
func trunc(n int, s string) string {
	if n < 0 {
		return s[max(0, len(s)+n):]
	}
	return s[:min(n, len(s))]
}

func substr(start, end int, s string) string {
	if start >= 0 && (end < 0 || end > len(s)) {
		end = len(s)
	}
	return s[max(0, start):end]
}

func repeat(count int, s string) string {
	if count < 0 || count > maxCount || int64(count)*int64(len(s)) >= maxRepeated {
		panic(faultCount)
	}
	return strings.Repeat(s, count)
}

func replace(old, with, s string) string {
	fit(strings.Count(s, old), len(with))
	return strings.ReplaceAll(s, old, with)
}

func indent(spaces int, s string) string {
	margin := repeat(spaces, " ")
	return margin + replace("\n", "\n"+margin, s)
}
