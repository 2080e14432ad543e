package mail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // devices and older mail programs do not write UTF-8

	"github.com/tacet-push/tacet/internal/typed"
)

const (
	maxTitle = 1024
	maxDepth = 8 // of multiparts inside each other
)

var (
	errUnreadable = &Refusal{Reason: "the mail cannot be read"}
	errTooDeep    = errors.New("multiparts are nested too deeply")
)

// parse returns a mail's title, and at most limit bytes of its text.
func parse(raw []byte, limit int) (title, text string, _ error) {
	root, err := message.Read(bytes.NewReader(raw))
	if !usable(err) {
		return "", "", errUnreadable
	}
	var found bodies
	err = found.search(root, 0)
	// Damage, such as a missing last boundary, matters only if it hides the text.
	if text = cmp.Or(found.plain, found.html); text == "" && err != nil {
		return "", "", errUnreadable
	}
	subject, _ := root.Header.Text("Subject") // in an unknown charset it stays as it is
	if title = oneLine(toUTF8(subject, "")); text == "" {
		title, text = "", title
	}
	return cut(title, maxTitle), cut(text, limit), nil
}

// usable reports whether an entity that came with err can be read, if only undecoded.
func usable(err error) bool {
	return err == nil || message.IsUnknownCharset(err) || message.IsUnknownEncoding(err)
}

// bodies are the first text of each kind in a mail.
type bodies struct{ plain, html string }

func (b *bodies) search(e *message.Entity, depth int) (err error) {
	if parts := e.MultipartReader(); parts != nil {
		return b.searchParts(parts, depth+1)
	}
	if bareValue(e.Header.Get("Content-Disposition")) == "attachment" && depth > 0 {
		return nil
	}
	switch kind := bareValue(e.Header.Get("Content-Type")); {
	case kind == "text/plain" || kind == "":
		b.plain, err = readText(e)
	case kind == "text/html" && b.html == "":
		b.html, err = readText(e)
		b.html = stripHTML(b.html)
	}
	return err
}

func (b *bodies) searchParts(parts message.MultipartReader, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	for b.plain == "" {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if usable(err) {
			err = b.search(part, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bareValue drops a header's parameters, which are often malformed.
func bareValue(header string) string {
	value, _, _ := strings.Cut(header, ";")
	return strings.ToLower(strings.TrimSpace(value))
}

// readText returns what it could decode, even with an error.
func readText(e *message.Entity) (string, error) {
	body, err := io.ReadAll(e.Body)
	_, params, _ := e.Header.ContentType()
	return strings.TrimSpace(toUTF8(string(body), params["charset"])), err
}

// toUTF8 takes text that is not UTF-8, and does not claim to be, for Windows-1252.
func toUTF8(text, charset string) string {
	if !strings.EqualFold(charset, "utf-8") {
		text = typed.Text(text)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}
