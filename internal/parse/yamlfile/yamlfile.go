// Package yamlfile reads YAML as people and their editors save it, and names the
// line and the likely slip when it cannot.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// Parse returns the keys and values of a file's one mapping, in turn. The path is
// only for errors.
func Parse(path string, data []byte) ([]*yaml.Node, error) {
	text, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save the file as UTF-8", path, err)
	}
	if before, _, found := strings.Cut(text, "\x00"); found {
		return nil, LineError(path, 1+strings.Count(before, "\n"), "this looks like UTF-16 with no byte-order mark, or like no text at all; save the file as UTF-8")
	}
	documents, err := parseDocuments(text)
	if err != nil || slices.ContainsFunc(documents, hasStrayBlank) {
		mended := mendBlanks(text)
		if again, mendedErr := parseDocuments(mended); mendedErr == nil || err != nil {
			text, documents, err = mended, again, mendedErr
		}
	}
	switch {
	case err != nil:
		return nil, explain(path, text, firstBadLine(text, err), describeSyntax(err))
	case len(documents) == 0:
		return nil, nil
	case documents[0].Kind != yaml.MappingNode:
		return nil, explain(path, text, documents[0].Line, `expected "key: value"; put a # before a comment`)
	case len(documents) > 1:
		return nil, LineError(path, documents[1].Line, "this begins a second YAML document; remove the --- above it")
	}
	if cut := findUnquoted(documents[0], unclosedCurly); cut != nil {
		return nil, LineError(path, cut.Line, curlyQuotes)
	}
	return documents[0].Content, nil
}

const curlyQuotes = "curly quotes do not keep YAML from ending a value at a #, a colon or a comma; put the value in straight quotes"

// unclosedCurly matches a value that opens a curly quote and ends before the closing one.
var unclosedCurly = regexp.MustCompile(`^([“„][^“”"]*|‘[^‘’']*|«[^»]*)$`)

// findUnquoted returns the first key or value with no quotes that matches a pattern.
func findUnquoted(node *yaml.Node, pattern *regexp.Regexp) *yaml.Node {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && pattern.MatchString(node.Value) {
		return node
	}
	for _, child := range node.Content {
		if found := findUnquoted(child, pattern); found != nil {
			return found
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode turns bytes that are not UTF-8 into U+FFFD, which is harmless in a comment.
func decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return lineEnds.Replace(strings.ToValidUTF8(text, "\ufffd")), err
}

// oddBlank matches what lenient.Plain replaces: characters that look like a space, or like nothing.
const oddBlank = `[\x{a0}\x{2007}\x{2009}\x{202f}\x{3000}\x{200b}\x{200e}\x{200f}\x{2060}\x{feff}]`

var (
	// strayBlank matches one that stands for indentation, or for the space after a key or before a comment.
	strayBlank = regexp.MustCompile(`^` + oddBlank + `|` + oddBlank + `($|#(\s|` + oddBlank + `))|^([a-z_-]+:|-)` + oddBlank)

	quotedOrBlank = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|` + oddBlank)
	indentation   = regexp.MustCompile(`(?m)^[ \t]+(-\t)?`)
)

func hasStrayBlank(root *yaml.Node) bool { return findUnquoted(root, strayBlank) != nil }

// mendBlanks undoes what editors and web pages do to the spaces outside quotes. Lines keep their numbers.
func mendBlanks(text string) string {
	text = quotedOrBlank.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' || match[0] == '\'' {
			return match
		}
		return lenient.Plain(match)
	})
	return indentation.ReplaceAllStringFunc(text, func(blanks string) string {
		return strings.ReplaceAll(blanks, "\t", "  ")
	})
}

// parseDocuments returns the root of each document that is not empty.
func parseDocuments(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, err
		case !IsNull(document.Content[0]):
			roots = append(roots, document.Content[0])
		}
	}
}

// firstBadLine finds the shortest start of the text that fails in the same way.
// The parser's own line is often missing, or that of the enclosing block.
func firstBadLine(text string, failure error) int {
	lines := strings.SplitAfter(text, "\n")
	return 1 + sort.Search(len(lines)-1, func(last int) bool {
		_, err := parseDocuments(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == failure.Error()
	})
}

// parserNoise is the parser's prefix, and the text that it quotes from the file.
var parserNoise = regexp.MustCompile(`^yaml: (line \d+: )?| '[^']{2,}'`)

func describeSyntax(err error) string {
	return "not valid YAML (" + parserNoise.ReplaceAllString(err.Error(), "") + "); check the indentation, and put the value in single quotes"
}

// valueStart matches a line up to where its value, or its list item, begins.
const valueStart = `^\s*(?:-|[\w-]+:)\s+`

// slips are the usual reasons why a file is not YAML. The parser tends to
// stumble over them a line or more later, and in words of its own.
var slips = []struct {
	line    *regexp.Regexp
	problem string
}{
	{regexp.MustCompile("^```"), "this is a Markdown code fence; delete the line"},
	{regexp.MustCompile(`[\x01-\x08\x0b\x0c\x0e-\x1f\x7f]`), "the line holds a control character; delete it"},
	{regexp.MustCompile(`^[\w-]+(\s*=|:\S)`), `a setting is written "key: value", with a colon and a space`},
	{regexp.MustCompile(`^\s+-[^\s-]`), "an item of a list needs a space after its dash"},
	{regexp.MustCompile(valueStart + `(\[([^"'#]*,)?\s*)?\*`), "YAML gives a leading * a meaning of its own; put the value in quotes"},
	{regexp.MustCompile(valueStart + `-\s*(#.*)?$`), `YAML takes a lone dash for a list; write "-"`},
	{regexp.MustCompile(valueStart + `\[[^\]]*\]:`), "YAML takes a leading [ for a list; put the value in quotes"},
	{regexp.MustCompile(valueStart + `[“„‘«].*: `), curlyQuotes},
	{regexp.MustCompile(valueStart + `("[^"]*|'[^']*)$`), "the quote is not closed; end the value with the same straight quote"},
}

// explain names every slip in a file that failed to parse, or else the problem given.
func explain(path, text string, line int, problem string) error {
	const mostSlips = 20
	var found []error
	for i, content := range strings.Split(text, "\n") {
		for _, slip := range slips {
			if len(found) < mostSlips && slip.line.MatchString(content) {
				found = append(found, LineError(path, i+1, slip.problem))
				break
			}
		}
	}
	if len(found) == 0 {
		return LineError(path, line, problem)
	}
	return errors.Join(found...)
}

// LineError is a problem at one line of a file.
func LineError(path string, line int, problem string) error {
	return fmt.Errorf("%s:%d: %s", path, line, problem)
}

// Resolve returns the node that an alias stands for, and any other as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether a key has nothing after it.
func IsNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
