package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/parse/yamlfile"
)

// A report collects all that is wrong, so that one run shows everything.
type report struct {
	problems []error
	warnings []string
}

// A value is what one source says about one key, or one item of that. Flags,
// variables and defaults take the form of YAML nodes too, with no line.
type value struct {
	key    string
	source string // the file, variable or flag
	item   int    // the place in a list, from 1
	node   *yaml.Node
	report *report
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func listNode(texts []string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, text := range texts {
		node.Content = append(node.Content, textNode(text))
	}
	return node
}

// where locates the value for the operator. It never quotes it.
func (v value) where() string {
	place := v.source
	if v.node.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, v.node.Line)
	}
	return place + ": " + v.name()
}

func (v value) name() string {
	if v.item > 0 {
		return fmt.Sprintf("item %d of %s", v.item, v.key)
	}
	return v.key
}

func (v value) fail(err error) {
	v.report.problems = append(v.report.problems, fmt.Errorf("%s: %w", v.where(), err))
}

// warn takes the rest of a sentence that begins with the key's name.
func (v value) warn(predicate string) {
	v.report.warnings = append(v.report.warnings, v.where()+" "+predicate)
}

func (v value) isEmpty() bool {
	return yamlfile.IsNull(v.node) || len(v.node.Content) == 0 && v.text() == ""
}

func (v value) text() string { return unquote(v.node.Value) }

// read hands a single value to use, and reports what goes wrong.
func (v value) read(use func(text string) error) {
	var err error
	switch text := v.text(); {
	case v.node.Kind == yaml.SequenceNode:
		err = errors.New("it takes one value, not a list; leave out the dashes or brackets")
	case v.node.Kind == yaml.MappingNode:
		err = errors.New("YAML reads this as keys with values; put the value in quotes, and check the indentation")
	case strings.ContainsRune(text, utf8.RuneError):
		err = errors.New("it holds bytes that are not UTF-8; save it as UTF-8")
	case strings.ContainsFunc(text, unicode.IsControl):
		err = errors.New("it holds a line break or another control character; write it on one line, in single quotes if it has a backslash")
	default:
		// A no-break space stays where it is valid, as in a password.
		if err = use(text); err != nil && lenient.Plain(text) != text {
			err = use(lenient.Plain(text))
		}
	}
	if err != nil {
		v.fail(err)
	}
}

// items returns the entries of a list, or the parts of a text between commas
// and line breaks. Empty ones are left out.
func (v value) items() []value {
	nodes := []*yaml.Node{v.node}
	switch v.node.Kind {
	case yaml.SequenceNode:
		nodes = v.node.Content
	case yaml.ScalarNode:
		nodes = listNode(strings.FieldsFunc(v.text(), func(r rune) bool { return r == ',' || r == '\n' })).Content
		for _, node := range nodes {
			node.Line = v.node.Line
		}
	}
	var items []value
	for i, node := range nodes {
		item := v
		item.node = yamlfile.Resolve(node)
		if len(nodes) > 1 {
			item.item = i + 1
		}
		if !item.isEmpty() {
			items = append(items, item)
		}
	}
	return items
}

// unquote drops the blanks and the pair of quotes around a text: YAML keeps
// curly quotes, and "docker run --env-file" keeps straight ones.
func unquote(text string) string {
	const quotes = `"'“”„‘’«»`
	text = strings.TrimSpace(text)
	if inner := strings.Trim(text, quotes); !strings.ContainsAny(inner, quotes) &&
		strings.TrimLeft(text, quotes) != text && strings.TrimRight(text, quotes) != text {
		return strings.TrimSpace(inner)
	}
	return text
}
