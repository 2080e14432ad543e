// Package action reads the buttons of a notification, in JSON or in ntfy's
// short syntax. Its errors quote nothing of the message.
//
// It is not meant for new use outside this module.
package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const (
	maxActions = 3
	idLength   = 10
)

var errTooMany = fmt.Errorf("a message has at most %d actions", maxActions)

// Parse reads either syntax, checks the actions and gives them IDs.
func Parse(text string) (actions []broker.Action, err error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") {
		actions, err = parseShort(text)
	} else if err = lenient.JSON([]byte(text), &actions); err != nil {
		err = fmt.Errorf("they begin with [ but are not a JSON array of actions: %w", err)
	}
	if err != nil {
		return nil, err
	}
	if err := Prepare(actions); err != nil {
		return nil, err
	}
	return actions, nil
}

// Prepare checks actions that have been decoded already, and gives them IDs.
func Prepare(actions []broker.Action) error {
	if len(actions) > maxActions {
		return errTooMany
	}
	for i := range actions {
		a := &actions[i]
		a.ID, a.Action, a.Method = rand.Text()[:idLength], strings.ToLower(a.Action), strings.ToUpper(a.Method)
		if err := check(a); err != nil {
			return fmt.Errorf("action %d: %w", i+1, err)
		}
	}
	return nil
}

func check(a *broker.Action) error {
	subject, name := subjectOf(a)
	switch {
	case subject == nil && a.Action != "broadcast":
		return errors.New("its kind must be view, http, broadcast or copy")
	case a.Label == "":
		return errors.New("it needs a label")
	case subject != nil && *subject == "":
		return fmt.Errorf("it needs a %s", name)
	case a.Action == "http" && a.Body != "" && (a.Method == http.MethodGet || a.Method == http.MethodHead):
		return errors.New("a GET or HEAD request has no body")
	}
	return nil
}

// subjectOf returns the field that an action of this kind cannot do without.
func subjectOf(a *broker.Action) (field *string, name string) {
	switch strings.ToLower(a.Action) {
	case "view", "http":
		return &a.URL, "url"
	case "copy":
		return &a.Value, "value"
	}
	return nil, ""
}

// field matches one field of the short syntax and what ends it: an optional key,
// then a value in either kind of quotes, or a bare one. A quote that follows a
// backslash never closes a value.
var field = regexp.MustCompile(`^\s*(?:([-.\w]+)\s*=\s*)?` +
	`(?:"((?:\\+[^\\]|[^"\\])*)"\s*|'((?:\\+[^\\]|[^'\\])*)'\s*|([^,;]*))([,;]|$)`)

// parseShort reads actions that are separated by semicolons, and their fields by commas.
func parseShort(text string) (actions []broker.Action, _ error) {
	for text != "" {
		if len(actions) == maxActions {
			return nil, errTooMany
		}
		var a broker.Action
		for position, end := 0, ","; end == ","; position++ {
			parts := field.FindStringSubmatch(text) // a bare value matches anything
			key, double, single, bare := parts[1], parts[2], parts[3], strings.TrimSpace(parts[4])
			value := strings.ReplaceAll(double, `\"`, `"`) + strings.ReplaceAll(single, `\'`, `'`) + bare
			err := set(&a, position, key, value)
			if strings.HasPrefix(bare, `"`) || strings.HasPrefix(bare, `'`) {
				err = errors.New("a quote is not closed, or something follows it")
			}
			if err != nil {
				return nil, fmt.Errorf("action %d, field %d: %w", len(actions)+1, position+1, err)
			}
			text, end = strings.TrimSpace(text[len(parts[0]):]), parts[5]
		}
		actions = append(actions, a)
	}
	return actions, nil
}

var booleans = map[string]bool{"true": true, "yes": true, "1": true, "false": false, "no": false, "0": false}

func set(a *broker.Action, position int, key, value string) error {
	if name, ok := strings.CutPrefix(key, "headers."); ok {
		a.Headers = with(a.Headers, name, value)
		return nil
	}
	if name, ok := strings.CutPrefix(key, "extras."); ok {
		a.Extras = with(a.Extras, name, value)
		return nil
	}
	if key == "" {
		_, subject := subjectOf(a)
		if key = [...]string{"action", "label", subject, ""}[min(position, 3)]; key == "" {
			return errors.New("it needs a key and =; put a value that has a comma or a semicolon in quotes")
		}
	}
	texts := map[string]*string{
		"action": &a.Action, "label": &a.Label, "url": &a.URL, "value": &a.Value,
		"method": &a.Method, "body": &a.Body, "intent": &a.Intent,
	}
	switch key = strings.ToLower(key); {
	case texts[key] != nil:
		*texts[key] = value
	case key == "clear":
		var known bool
		if a.Clear, known = booleans[strings.ToLower(value)]; !known {
			return errors.New("clear is true or false")
		}
	default:
		return errors.New("the keys are action, label, url, value, clear, method, body, intent, headers.NAME and extras.NAME")
	}
	return nil
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = make(map[string]string)
	}
	m[key] = value
	return m
}
