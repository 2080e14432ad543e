package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
)

const (
	maxTitle = 1024
	ellipsis = "…"
	maxDepth = 8 // of multiparts inside each other

	// A header of short lines takes a hundred times its size once it is parsed.
	maxHeader     = 128 << 10
	maxPartHeader = 32 << 10
)

var (
	errUnreadable = &Refusal{Reason: "the mail cannot be read: the header or the boundary of a part is damaged"}
	errLongHeader = &Refusal{Reason: "the header of the mail, or of one of its parts, is too long"}
	errTooDeep    = &Refusal{Reason: "the parts of the mail are nested too deeply"}
)

// parse returns a mail's title and all of its text. Its error is a *Refusal.
func parse(raw []byte) (title, text string, err error) {
	header, body, err := splitMail(raw)
	if err != nil {
		return "", "", err
	}
	if text, err = textOf(header, bytes.NewReader(body), 0); err != nil {
		return "", "", err
	}
	subject, _ := header.Text("Subject") // in an unknown charset it stays as it is
	switch title = oneLine(toUTF8(subject, "")); {
	case text == "":
		return "", title, nil
	case len(title) > maxTitle:
		return cut(title, maxTitle-len(ellipsis)) + ellipsis, title + "\n\n" + text, nil
	}
	return title, text, nil
}

var (
	anyField   = regexp.MustCompile(`^[!-9;-~]+[ \t]*:`)
	usualField = regexp.MustCompile(`(?i)^(from|to|cc|subject|date|sender|reply-to|return-path|received|message-id|mime-version|auto-submitted|(content|x)-[\w-]+)[ \t]*:`)
	mboxLine   = regexp.MustCompile(`^From \S+ +\w{3} \w{3} .*\n`)
)

// splitMail finds where the body begins. Scripts leave out the header, or the empty
// line after it, and their "Error: disk full" looks like a field. So unless there
// is a header with its empty line, the body begins after the last usual field.
func splitMail(raw []byte) (_ message.Header, body []byte, _ error) {
	raw = raw[len(mboxLine.Find(raw)):]
	var read, end int
	var usual bool
	for line := range bytes.Lines(raw) {
		if end > 0 && len(bytes.TrimRight(line, "\r\n")) == 0 {
			end = read
			break
		}
		if folded := read > 0 && (line[0] == ' ' || line[0] == '\t'); !folded {
			if !anyField.Match(line) {
				break
			}
			usual = usualField.Match(line)
		}
		read += len(line)
		if usual {
			end = read
		}
	}
	if read > maxHeader {
		return message.Header{}, nil, errLongHeader
	}
	header, err := textproto.ReadHeader(bufio.NewReader(io.MultiReader(bytes.NewReader(raw[:end]), strings.NewReader("\r\n\r\n"))))
	if err != nil {
		return message.Header{}, nil, errUnreadable // the parser's words quote the mail
	}
	body = bytes.TrimPrefix(bytes.TrimPrefix(raw[end:], []byte("\r")), []byte("\n"))
	return message.Header{Header: header}, body, nil
}

// textOf returns the text in a mail or in one of its parts, which may be none.
func textOf(header message.Header, body io.Reader, depth int) (string, error) {
	kind := mediaType(header)
	if strings.HasPrefix(kind, "multipart/") {
		return textOfParts(header, body, depth+1)
	}
	isText := kind == "" || strings.HasPrefix(kind, "text/") || strings.HasPrefix(kind, "message/")
	if !isText && depth > 0 {
		return "", nil
	}
	encoded, _ := io.ReadAll(body) // all that came, even if the last boundary did not
	content, err := decodeTransfer(header, encoded)
	// mailx calls a job's output binary as soon as it holds a control character.
	if err != nil || !isText && !utf8.Valid(content) {
		return "", err
	}
	text := decodeCharset(header, content)
	if kind == "text/html" {
		return stripHTML(text), nil
	}
	return strings.TrimSpace(text), nil
}

// textOfParts joins the texts of a multipart. Of alternatives it takes the plain one, or else the first.
func textOfParts(header message.Header, body io.Reader, depth int) (string, error) {
	if depth > maxDepth {
		return "", errTooDeep
	}
	alternatives := mediaType(header) == "multipart/alternative"
	_, params, _ := header.ContentType()
	source := &io.LimitedReader{R: body}
	parts := textproto.NewMultipartReader(source, params["boundary"])
	var texts []string
	for {
		part, err := nextPart(parts, source)
		if errors.Is(err, io.EOF) && texts != nil {
			break
		}
		if source.N == 0 {
			return "", errLongHeader
		}
		if err != nil {
			return "", errUnreadable
		}
		partHeader := message.Header{Header: part.Header}
		text, err := textOf(partHeader, part, depth)
		if err != nil {
			return "", err
		}
		if alternatives && text != "" && mediaType(partHeader) == "text/plain" {
			return text, nil
		}
		texts = append(texts, text)
		// What is left of this part must not count as the next one's header.
		if _, err := io.Copy(io.Discard, part); err != nil {
			break // the last boundary is missing
		}
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if alternatives && len(texts) > 1 {
		texts = texts[:1]
	}
	return strings.Join(texts, "\n\n"), nil
}

// nextPart bounds what the parser takes from source for a header, and then lifts the bound for the body.
func nextPart(parts *textproto.MultipartReader, source *io.LimitedReader) (*textproto.Part, error) {
	source.N = maxPartHeader
	part, err := parts.NextPart()
	if source.N > 0 {
		source.N = math.MaxInt64
	}
	return part, err
}

func mediaType(header message.Header) string { return bareValue(header.Get("Content-Type")) }

// bareValue drops a header's parameters, which are often malformed.
func bareValue(header string) string {
	value, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(value))
}
