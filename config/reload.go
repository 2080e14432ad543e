package config

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
)

// Changes names the keys whose values differ between two readings of the settings.
type Changes struct {
	Live    []string // a reload applies these
	Restart []string
}

// The keys that a reload applies, besides the declared accounts and the aliases.
var liveKeys = []string{
	"visitor-*", "global-topic-limit", "message-size-limit", "message-delay-limit",
	"attachment-file-size-limit", "attachment-expiry-duration",
	"unifiedpush-push-limit-*", "unifiedpush-unread-limit-*", "unifiedpush-first-read-limit-*", "unifiedpush-subscription-limit",
	"log-level", "debug", "trace", "log-level-overrides", "log-file",
}

// Reload returns the settings of a running server after it has read next: its own,
// with those of next that can change while streams stay open.
func (c *Config) Reload(next *Config) (*Config, Changes) {
	merged, live := *c, slices.Clone(liveKeys)
	merged.Limits, merged.MessageSizeLimit, merged.MessageDelayLimit = next.Limits, next.MessageSizeLimit, next.MessageDelayLimit
	merged.Limits.MessageExpiry = c.Limits.MessageExpiry // it follows cache-duration
	merged.Log = next.Log
	merged.Log.Format = c.Log.Format
	// A file that names other accounts, or has been emptied, must not remove these.
	if c.HasAccounts() && next.Auth.File == c.Auth.File && next.IsCluster() == c.IsCluster() {
		merged.Auth.Declared = next.Auth.Declared
		live = append(live, "auth-users", "auth-access", "auth-tokens")
	}
	merged.BaseURLAliases = next.BaseURLAliases
	if c.ACME.Email == "" || slices.Equal(merged.CertifiedNames(), c.CertifiedNames()) {
		live = append(live, "base-url-aliases")
	} else { // certificates are ordered for the names at the start
		merged.BaseURLAliases = c.BaseURLAliases
	}

	var changes Changes
	merged.texts = maps.Clone(c.texts)
	for _, name := range slices.Sorted(maps.Keys(c.texts)) {
		switch {
		case c.texts[name] == next.texts[name]:
		case slices.ContainsFunc(live, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }):
			changes.Live, merged.texts[name] = append(changes.Live, name), next.texts[name]
		default:
			changes.Restart = append(changes.Restart, name)
		}
	}
	return &merged, changes
}

// chosenTexts returns each working key's value in a form that can be compared.
func (d *draft) chosenTexts() map[string]string {
	texts := make(map[string]string)
	for _, s := range d.sections() {
		for _, k := range s.keys {
			var items []string
			for _, item := range d.valueOf(k.name).items() {
				items = append(items, flatten(item.node))
			}
			texts[k.name] = strings.Join(items, "\n")
		}
	}
	return texts
}

// flatten leaves out a node's comments, quotes and layout.
func flatten(node *yaml.Node) string {
	node = yamlfile.Resolve(node)
	text := []byte(unquote(node.Value))
	for _, child := range node.Content {
		text = fmt.Appendf(text, "(%s)", flatten(child))
	}
	return string(text)
}
