package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

var comparedHeaders = []string{
	"Content-Type", "Content-Disposition", "Location", "WWW-Authenticate",
	"Access-Control-Allow-Origin", "Access-Control-Allow-Methods", "Access-Control-Allow-Headers",
}

// An outcome is an answer in a form that two servers can share: JSON keys are
// sorted, random values have aliases, and times are set aside.
type outcome struct {
	head  string
	lines []outcomeLine
}

type outcomeLine struct {
	text  string
	times []time.Time
}

func (o outcome) String() string {
	var text strings.Builder
	text.WriteString(o.head + "\n")
	for _, line := range o.lines {
		text.WriteString(line.text)
	}
	return text.String()
}

func (o outcome) has(part string) bool { return strings.Contains(o.String(), part) }

func (o outcome) times() (times []time.Time) {
	for _, line := range o.lines {
		times = append(times, line.times...)
	}
	return times
}

// alias returns the last alias of a kind, such as "id", for use in later requests.
func (o outcome) alias(kind string) string {
	found := regexp.MustCompile(`‹`+kind+`[\d.]+›`).FindAllString(o.String(), -1)
	if found == nil {
		return "no-" + kind
	}
	return found[len(found)-1]
}

// aliases names each random value after the request whose answer first held it.
// Both servers thus give one name to the same thing, however often it returns.
type aliases struct {
	origin string
	names  map[[2]string]string // by kind and value
	values map[string]string    // by name
}

func newAliases(origin string) aliases {
	return aliases{origin, map[[2]string]string{}, map[string]string{"‹base›": origin}}
}

var aliasPattern = regexp.MustCompile(`‹[a-z_]+[\d.]*›`)

func (a aliases) expand(text string) string {
	return aliasPattern.ReplaceAllStringFunc(text, func(name string) string { return a.values[name] })
}

func (a aliases) outcome(status int, header http.Header, body string, request int) outcome {
	o := outcome{head: fmt.Sprint("status ", status)}
	for _, name := range comparedHeaders {
		value := header.Get(name)
		if kind, parameters, err := mime.ParseMediaType(value); err == nil && name == "Content-Disposition" {
			value = mime.FormatMediaType(kind, parameters) // quotes are optional
		}
		if value != "" {
			o.head += " | " + name + ": " + value
		}
	}
	n := normaliser{aliases: a, request: request}
	for line := range strings.Lines(body) {
		o.lines = append(o.lines, n.line(line))
	}
	return o
}

// A normaliser rewrites the lines of one answer.
type normaliser struct {
	aliases
	request, named int
	times          []time.Time
}

func (n *normaliser) line(text string) outcomeLine {
	n.times = nil
	object := strings.TrimSpace(strings.TrimPrefix(text, "data: "))
	var value any
	if json.Unmarshal([]byte(object), &value) != nil {
		return outcomeLine{text: text}
	}
	normal, _ := json.Marshal(n.value("", value))
	return outcomeLine{strings.Replace(text, object, string(normal), 1), n.times}
}

// randomValues has the shape of each kind of random value, under the keys that
// hold it. A value of another shape stays as it is, and so shows as a mismatch.
var randomValues = map[string]*regexp.Regexp{
	"id":          regexp.MustCompile(`^([[:alnum:]]{10}|[[:alnum:]]{12})$`),
	"token":       regexp.MustCompile(`^tk_[a-z0-9]{29}$`),
	"config_hash": regexp.MustCompile(`^[[:xdigit:]]{64}$`),
	"sync_topic":  regexp.MustCompile(`^st_[-\w]+$`),
}

var uploadPath = regexp.MustCompile(`^/file/([[:alnum:]]+)(\.\w+)$`)

func (n *normaliser) value(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		n.object(value)
	case []any:
		for i := range value {
			value[i] = n.value(key, value[i])
		}
	case float64:
		if value > 0 && (key == "time" || key == "expires" || key == "last_access") {
			n.times = append(n.times, time.Unix(int64(value), 0))
			return "‹time›"
		}
	case string:
		if shape := randomValues[key]; shape != nil && shape.MatchString(value) {
			return n.name(key, value)
		}
		if name, known := n.names[[2]string{"id", value}]; known {
			return name
		}
		if parts := uploadPath.FindStringSubmatch(strings.TrimPrefix(value, n.origin)); parts != nil && value != parts[0] {
			return "‹base›/file/" + n.name("file", parts[1]) + parts[2]
		}
	}
	return value
}

func (n *normaliser) object(object map[string]any) {
	if _, worded := object["error"]; worded {
		object["error"] = "‹text›"
		delete(object, "link")
	}
	sent, _ := object["time"].(float64)
	if expires, cached := object["expires"].(float64); cached && sent > 0 {
		object["expires"] = fmt.Sprintf("‹time›+%.0f", expires-sent)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		object[key] = n.value(key, object[key])
	}
}

func (n *normaliser) name(kind, value string) string {
	key := [2]string{kind, value}
	if n.names[key] == "" {
		n.named++
		name := fmt.Sprintf("‹%s%d.%d›", kind, n.request, n.named)
		n.names[key], n.values[name] = name, value
	}
	return n.names[key]
}
