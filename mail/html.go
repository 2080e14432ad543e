package mail

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var blankLines = regexp.MustCompile(`\n{3,}`)

// stripHTML returns the words that a page shows, in their lines and paragraphs.
func stripHTML(page string) string {
	var text strings.Builder
	var hidden, preformatted bool
	tokens := html.NewTokenizer(strings.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		opens := token.Type != html.EndTagToken
		switch token.DataAtom {
		case atom.Script, atom.Style, atom.Title:
			hidden = opens
		case atom.Pre:
			preformatted = opens
			text.WriteString("\n")
		case atom.P, atom.Table, atom.Ul, atom.Ol, atom.Blockquote, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			text.WriteString("\n\n")
		case atom.Br, atom.Hr, atom.Div, atom.Li, atom.Tr:
			if opens {
				text.WriteString("\n")
			}
		case atom.Td, atom.Th:
			text.WriteString(" ")
		}
		switch {
		case token.Type != html.TextToken || hidden:
		case preformatted:
			text.WriteString(token.Data)
		default:
			text.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
		}
	}
	lines := strings.Split(text.String(), "\n")
	for i := range lines {
		lines[i] = oneLine(lines[i])
	}
	return strings.TrimSpace(blankLines.ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
}
