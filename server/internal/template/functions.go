package template

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"hash/adler32"
	"math"
	"math/rand/v2"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/tacet-push/tacet/internal/must"
)

// functions has ntfy's names and order of arguments, which are Sprig's: the
// subject comes last, so that it can be piped in. Each has one result and panics
// at a fault; see meter.bind for what it must pay.
var functions = withAliases(map[string]any{
	// In place of built-ins.
	"print":    printing(fmt.Sprint),
	"println":  printing(fmt.Sprintln),
	"html":     printing(template.HTMLEscaper),
	"js":       printing(template.JSEscaper),
	"urlquery": printing(template.URLQueryEscaper),
	"printf":   printf,
	"eq":       equalsAny,
	"ne":       func(a, b any) bool { return !equals(a, b) },

	// Text.
	"trim":       strings.TrimSpace,
	"upper":      strings.ToUpper,
	"lower":      strings.ToLower,
	"title":      func(s string) string { return cases.Title(language.English).String(s) },
	"trimAll":    trimAll,
	"trimPrefix": func(prefix, s string) string { return strings.TrimPrefix(s, prefix) },
	"trimSuffix": func(suffix, s string) string { return strings.TrimSuffix(s, suffix) },
	"contains":   func(part, s string) bool { return strings.Contains(s, part) },
	"hasPrefix":  func(prefix, s string) bool { return strings.HasPrefix(s, prefix) },
	"hasSuffix":  func(suffix, s string) bool { return strings.HasSuffix(s, suffix) },
	"trunc":      trunc,
	"substr":     substr,
	"repeat":     repeat,
	"replace":    replace,
	"indent":     indent,
	"nindent":    func(width int, s string) string { return "\n" + indent(width, s) },
	"plural":     func(one, many string, count int) any { return ternary(one, many, count == 1) },
	"cat":        words("%s"),
	"quote":      words("%q"),
	"squote":     words("'%s'"),
	"toString":   toString,
	"toStrings":  toStrings,
	"join":       join,
	"sortAlpha":  func(m *meter, list any) []string { return slices.Sorted(slices.Values(toStrings(m, list))) },
	"splitList":  func(separator, s string) []string { return splitList(separator, -1, s) },
	"split":      func(m *meter, separator, s string) map[string]string { return splitDict(m, separator, -1, s) },
	"splitn":     splitDict,

	// Regular expressions.
	"regexMatch":             regexMatch,
	"mustRegexMatch":         func(m *meter, expr, s string) bool { return m.searchOnce(expr, s).MatchString(s) },
	"regexFind":              func(m *meter, expr, s string) string { return m.searchOnce(expr, s).FindString(s) },
	"regexFindAll":           regexFindAll,
	"regexSplit":             regexSplit,
	"regexReplaceAll":        regexReplaceAll,
	"regexReplaceAllLiteral": regexReplaceAllLiteral,
	"regexQuoteMeta":         regexp.QuoteMeta,

	// Numbers.
	"atoi":      func(s string) int { n, _ := strconv.Atoi(s); return n },
	"toDecimal": func(m *meter, octal any) int64 { return parseInt(toString(m, octal), 8) },
	"add":       func(terms ...any) int64 { return folding(toInt, func(a, b int64) int64 { return a + b })(0, terms...) },
	"add1":      func(a any) int64 { return toInt(a) + 1 },
	"sub":       func(a, b any) int64 { return toInt(a) - toInt(b) },
	"div":       func(a, b any) int64 { return toInt(a) / toInt(b) },
	"mod":       func(a, b any) int64 { return toInt(a) % toInt(b) },
	"mul":       folding(toInt, func(a, b int64) int64 { return a * b }),
	"max":       folding(toInt, func(a, b int64) int64 { return max(a, b) }),
	"min":       folding(toInt, func(a, b int64) int64 { return min(a, b) }),
	"maxf":      folding(toFloat, math.Max),
	"minf":      folding(toFloat, math.Min),
	"ceil":      func(a any) float64 { return math.Ceil(toFloat(a)) },
	"floor":     func(a any) float64 { return math.Floor(toFloat(a)) },
	"round":     round,
	"randInt":   func(from, below int) int { return from + rand.IntN(below-from) },
	"until":     func(stop int) []int { return untilStep(0, stop, direction(0, stop)) },
	"untilStep": untilStep,
	"seq":       seq,

	// Choices and types.
	"default":    orDefault,
	"empty":      empty,
	"coalesce":   coalesce,
	"all":        func(values ...any) bool { return !slices.ContainsFunc(values, empty) },
	"any":        func(values ...any) bool { return coalesce(values...) != nil },
	"ternary":    ternary,
	"fail":       func(string) string { panic(faultFail) },
	"deepEqual":  func(m *meter, a, b any) bool { return has(m, a, []any{b}) },
	"typeOf":     typeOf,
	"typeIs":     func(name string, v any) bool { return typeOf(v) == name },
	"typeIsLike": func(name string, v any) bool { return typeOf(v) == name || typeOf(v) == "*"+name },
	"kindOf":     func(v any) string { return reflect.ValueOf(v).Kind().String() },
	"kindIs":     func(name string, v any) bool { return reflect.ValueOf(v).Kind().String() == name },

	// Lists.
	"list":    func(values ...any) []any { return values },
	"append":  func(list, v any) []any { return append(items(list), v) },
	"prepend": func(list, v any) []any { return append([]any{v}, items(list)...) },
	"first":   func(list any) any { return item(list, 0) },
	"last":    func(list any) any { return item(list, asList(list).Len()-1) },
	"rest":    func(list any) []any { return shorten(list, 1, 0) },
	"initial": func(list any) []any { return shorten(list, 0, 1) },
	"compact": func(list any) []any { return filter(list, func(v any) bool { return !empty(v) }) },
	"reverse": reverse,
	"uniq":    uniq,
	"without": without,
	"has":     has,
	"slice":   slice,
	"concat":  concat,
	"chunk":   chunk,

	// Dicts.
	"dict":   newDict,
	"get":    func(d dict, key string) any { v, ok := d[key]; return ternary(v, "", ok) },
	"set":    func(d dict, key string, v any) dict { d[key] = v; return d },
	"unset":  func(d dict, key string) dict { delete(d, key); return d },
	"hasKey": func(d dict, key string) bool { _, ok := d[key]; return ok },
	"keys":   keys,
	"values": values,
	"pluck":  pluck,
	"pick":   pick,
	"omit":   omit,
	"dig":    dig,

	// Dates.
	"now":            time.Now,
	"date":           func(m *meter, layout string, t any) string { return dateInZone(m, layout, t, "Local") },
	"dateInZone":     dateInZone,
	"htmlDate":       func(m *meter, t any) string { return dateInZone(m, time.DateOnly, t, "Local") },
	"htmlDateInZone": func(m *meter, t any, zone string) string { return dateInZone(m, time.DateOnly, t, zone) },
	"toDate":         func(layout, s string) time.Time { t, _ := time.ParseInLocation(layout, s, time.Local); return t },
	"mustToDate":     func(layout, s string) time.Time { return must.Get(time.ParseInLocation(layout, s, time.Local)) },
	"dateModify":     func(by string, t time.Time) time.Time { d, _ := time.ParseDuration(by); return t.Add(d) },
	"mustDateModify": func(by string, t time.Time) time.Time { return t.Add(must.Get(time.ParseDuration(by))) },
	"unixEpoch":      func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) },
	"ago":            func(t any) string { return time.Since(toTime(t)).Round(time.Second).String() },
	"duration":       func(seconds any) string { return (time.Duration(toInt(seconds)) * time.Second).String() },
	"durationRound":  durationRound,

	// Encodings.
	"fromJSON":     func(m *meter, s string) any { v, _ := decodeJSON(m, s); return v },
	"mustFromJSON": func(m *meter, s string) any { return must.Get(decodeJSON(m, s)) },
	"toJSON":       encodingJSON("", true),
	"toPrettyJSON": encodingJSON("  ", true),
	"toRawJSON":    encodingJSON("", false),
	"b64enc":       func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	"b32enc":       func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	"b64dec":       decoding(base64.StdEncoding.DecodeString),
	"b32dec":       decoding(base32.StdEncoding.DecodeString),
	"sha1sum":      func(s string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(s))) },
	"sha256sum":    func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) },
	"sha512sum":    func(s string) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(s))) },
	"adler32sum":   func(s string) string { return fmt.Sprint(adler32.Checksum([]byte(s))) },

	// Paths and URLs.
	"base":     path.Base,
	"dir":      path.Dir,
	"clean":    path.Clean,
	"ext":      path.Ext,
	"isAbs":    path.IsAbs,
	"urlParse": urlParse,
	"urlJoin":  urlJoin,
})

func withAliases(table map[string]any) map[string]any {
	table["tuple"], table["push"], table["biggest"] = table["list"], table["append"], table["max"]
	for prefix, names := range map[string]string{
		"os": "base dir clean ext isAbs",
		"must": `append push prepend first last rest initial compact reverse uniq without has slice chunk
			toJSON toPrettyJSON toRawJSON regexFind regexFindAll regexSplit regexReplaceAll regexReplaceAllLiteral`,
	} {
		for name := range strings.FieldsSeq(names) {
			table[prefix+strings.ToUpper(name[:1])+name[1:]] = table[name]
		}
	}
	return table
}
