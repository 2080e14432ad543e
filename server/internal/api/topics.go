package api

import (
	"slices"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
)

// ReservedTopics are paths of ntfy's own.
var ReservedTopics = []topic.Name{"docs", "static", "file", "app", "metrics", "account", "settings", "signup", "login", "v1"}

// IsTopic reports whether a text has the form of a topic's name.
func IsTopic(text string) bool {
	_, err := topic.Parse(text)
	return err == nil
}

// Disallowed reports whether nobody may use a name as a topic.
func Disallowed(c *config.Config, name topic.Name) bool {
	return slices.Contains(ReservedTopics, name) || slices.Contains(c.DisallowedTopics, name)
}
