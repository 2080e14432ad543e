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
