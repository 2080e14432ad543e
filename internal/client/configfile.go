package client

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
)

// mostProblems bounds the mistakes reported: a file with more is some other program's.
const mostProblems = 20

// filterAliases gives the name of each filter that the servers know by another too.
var filterAliases = map[string]string{
	"x-id": "id", "x-message": "message", "m": "message", "x-title": "title", "t": "title",
	"x-priority": "priority", "prio": "priority", "p": "priority", "x-tags": "tags", "tag": "tags", "ta": "tags",
}

// A configFile turns the nodes of client.yml into values, and collects the
// mistakes. None quotes the file, which is full of secrets.
type configFile struct {
	path     string
	problems []error
}

func (f *configFile) fail(at *yaml.Node, format string, args ...any) {
	if len(f.problems) < mostProblems {
		f.problems = append(f.problems, yamlfile.LineError(f.path, at.Line, fmt.Sprintf(format, args...)))
	}
}

func (f *configFile) subscription(item *yaml.Node) Subscription {
	if item.Kind != yaml.MappingNode {
		f.fail(item, `a subscription begins with "- topic: NAME"`)
		return Subscription{}
	}
	keys := f.mapping(item.Content, "topic", "user", "password", "token", "command", "if")
	s := Subscription{topic: f.text(keys["topic"]), Command: f.text(keys["command"]), login: f.login(keys, ""), filters: f.filters(keys["if"])}
	if keys["topic"] == nil {
		f.fail(item, "this subscription has no topic")
	} else if _, err := locate(s.topic, Host{}); err != nil {
		f.fail(keys["topic"], "%v", err)
	}
	return s
}

// login returns nil if none is given. An empty token or user asks to be anonymous.
func (f *configFile) login(keys map[string]*yaml.Node, prefix string) *Login {
	token, user, password := keys[prefix+"token"], keys[prefix+"user"], keys[prefix+"password"]
	switch tokenText, userText := f.text(token), f.text(user); {
	case tokenText != "":
		return new(Token(tokenText))
	case userText != "" && password == nil:
		f.fail(user, `%[1]suser needs %[1]spassword; write "" for an empty one`, prefix)
	case userText != "":
		return new(Password(userText, f.text(password)))
	case f.text(password) != "":
		f.fail(password, "%[1]spassword needs %[1]suser", prefix)
	case token != nil || user != nil:
		return new(Login(""))
	}
	return nil
}

func (f *configFile) filters(node *yaml.Node) url.Values {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		f.fail(node, `if takes filters such as "priority: high", each on a line of its own below it`)
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if name, ok := filterAliases[spelling(pair[0])]; ok {
			pair[0].Value = name
		}
	}
	filters := url.Values{}
	for name, value := range f.mapping(node.Content, "id", "message", "title", "priority", "tags") {
		var texts []string
		for _, item := range oneOrMany(value) {
			texts = append(texts, f.text(item))
		}
		filters.Set(name, strings.Join(texts, ","))
	}
	return filters
}

// mapping returns the value of each key that has one, its own or merged in with <<.
// An unknown key is a mistake: a misspelt "if" would run a command for every message.
func (f *configFile) mapping(pairs []*yaml.Node, known ...string) map[string]*yaml.Node {
	values := make(map[string]*yaml.Node)
	lines := make(map[string]int)
	var merged []*yaml.Node
	take := func(key, value *yaml.Node) {
		if name := spelling(key); !slices.Contains(known, name) {
			f.fail(key, "unknown key; check its spelling and indentation (the keys here are %s)", strings.Join(known, ", "))
		} else if value = yamlfile.Resolve(value); !yamlfile.IsNull(value) && values[name] == nil {
			values[name], lines[name] = value, key.Line
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		if name := spelling(pair[0]); name == "<<" {
			merged = append(merged, oneOrMany(yamlfile.Resolve(pair[1]))...)
		} else if line, twice := lines[name]; twice {
			f.fail(pair[0], "%s is already set on line %d; keep one of the two", name, line)
		} else {
			take(pair[0], pair[1])
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			f.fail(other, "<< takes keys and values")
			continue
		}
		for pair := range slices.Chunk(other.Content, 2) {
			take(pair[0], pair[1])
		}
	}
	return values
}

func (f *configFile) items(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		f.fail(node, `subscribe takes a list; begin each item with "- topic: NAME"`)
		return nil
	}
	return oneOrMany(node)
}

// text returns a value as it was written, so that a password such as 0123 stays itself.
func (f *configFile) text(node *yaml.Node) string {
	switch {
	case node == nil:
		return ""
	case node.Kind != yaml.ScalarNode:
		f.fail(node, "one value is expected here; if this is one, put it in single quotes")
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		f.fail(node, "YAML gives a leading ! a meaning of its own; put the value in single quotes")
	case node.Style == 0 && strings.IndexAny(node.Value, "“”„‘’") == 0:
		f.fail(node, "the value is in curly quotes; use straight ones")
	}
	return node.Value
}

func spelling(key *yaml.Node) string { return strings.ReplaceAll(strings.ToLower(key.Value), "_", "-") }

func oneOrMany(node *yaml.Node) (items []*yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		items = append(items, yamlfile.Resolve(item))
	}
	return items
}
