package timephrase

import (
	"regexp"
	"strings"

	"github.com/olebedev/when/rules/en"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// A phrase holds what was written, under the names of the groups in terms.
type phrase map[string]string

var (
	dayOfMonth = `(?P<day>\d\d?(?:st|nd|rd|th)?\b|` + en.ORDINAL_WORDS_PATTERN + `\b)`
	monthName  = `(?P<month>` + en.MONTH_OFFSET_PATTERN + `)`
	amount     = `(\d{1,9}(?:\.\d+)?|` + en.INTEGER_WORDS_PATTERN + `|a few|half(?: an?)?|an?) ?` +
		`(seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|months?|years?|[smhdw])`
	amounts = `(?P<offset>` + amount + `(?:,? ?(?:and )?` + amount + `)*)`
)

// terms are what a phrase is made of, in any order. The first that matches is taken.
var terms = compile(
	`(?:in|within) ?`+amounts+`(?: from now)?`,
	amounts+` (?:from now|later)`,
	`(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t`+clock+`)?`,
	`(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})`,
	`(?P<day>\d\d?)[/\\](?P<month>\d\d?)(?:[/\\](?P<year>\d{4}))?`,
	`(?:at )?(?P<hour>\d\d?)(?:[:：.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<half>[ap])(?:\.? ?m)?\.?(?: ?`+zone+`)?`,
	`(?:at )?`+clock,
	dayOfMonth+`\.? ?(?:of )?`+monthName,
	monthName+` ?(?:the )?`+dayOfMonth,
	`(?:at )?(?P<hour>\d\d?) o['’]?clock`,
	`at (?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?: ?`+zone+`)?`,
	`(?P<year>\d{4})`,
	`(?P<weekday>`+en.WEEKDAY_OFFSET_PATTERN+`|tues|thurs) (?P<week>this|next) week`,
	`(?:(?P<which>this|next) )?(?P<weekday>`+en.WEEKDAY_OFFSET_PATTERN+`|tues|thurs)\.?`,
	`(?P<relative>today|tomorrow|tmr|day after tomorrow)`,
	`(?:(?P<this>this) |in the )?(?P<period>morning|noon|afternoon|evening|tonight|night|midnight)`,
	`at|on|by|the`,
)

const (
	zone  = `(?P<zone>(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|z|utc|gmt)`
	clock = `(?P<hour>\d\d?)[:：](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?: ?` + zone + `)?`
)

// compile makes each pattern match whole words at the start of a text.
func compile(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(`^(?:`+pattern+`)(?:[ ,]+|\.?$)`))
	}
	return compiled
}

// scan fails unless the whole text is made of terms.
func scan(text string) (phrase, error) {
	rest := strings.Join(strings.Fields(strings.ToLower(lenient.Plain(text))), " ")
	p := phrase{}
	for rest != "" {
		length, err := p.addTerm(rest)
		if err != nil {
			return nil, err
		}
		rest = rest[length:]
	}
	if len(p) == 0 {
		return nil, errUnreadable
	}
	return p, nil
}

// addTerm notes the term that begins a text, and returns its length.
func (p phrase) addTerm(text string) (int, error) {
	for _, term := range terms {
		match := term.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		for i, name := range term.SubexpNames() {
			if name == "" || match[i] == "" {
				continue
			}
			if p.has(name) {
				return 0, errAmbiguous
			}
			p[name] = match[i]
		}
		return len(match[0]), nil
	}
	return 0, errUnreadable
}

func (p phrase) has(name string) bool { return p[name] != "" }
