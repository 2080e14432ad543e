package mail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // devices and older mail programs do not write UTF-8
	"github.com/emersion/go-message/textproto"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const (
	maxTitle = 1024
	maxDepth = 8 // of multiparts inside each other

	// A header of short lines takes a hundred times its size once it is parsed.
	maxHeader     = 128 << 10
	maxPartHeader = 32 << 10
)

var (
	errUnreadable = &Refusal{Reason: "the mail cannot be read"}
	errLongHeader = &Refusal{Reason: "the header of the mail, or of one of its parts, is too long"}
	errTooDeep    = errors.New("multiparts are nested too deeply")
)

// parse returns a mail's title, and at most limit bytes of its text.
func parse(raw []byte, limit int) (title, text string, _ error) {
	source := &io.LimitedReader{R: bytes.NewReader(raw)}
	root, err := readHeader(source, maxHeader, func() (*message.Entity, error) { return message.Read(source) })
	if !usable(err) {
		return "", "", refusalOf(err)
	}
	var found bodies
	err = found.search(root, 0)
	// Damage, such as a missing last boundary, matters only if it hides the text.
	if text = cmp.Or(found.plain, found.html); text == "" && err != nil {
		return "", "", refusalOf(err)
	}
	subject, _ := root.Header.Text("Subject") // in an unknown charset it stays as it is
	title = oneLine(toUTF8(subject, ""))
	if text == "" {
		title, text = "", title
	}
	// Copies, or the message would keep the uncut text in memory.
	return strings.Clone(cut(title, maxTitle)), strings.Clone(cut(text, limit)), nil
}

// readHeader lets read take at most limit bytes from source, and then lifts the limit for the body.
func readHeader[T any](source *io.LimitedReader, limit int64, read func() (T, error)) (T, error) {
	source.N = limit
	entity, err := read()
	if source.N == 0 {
		return entity, errLongHeader
	}
	source.N = math.MaxInt64
	return entity, err
}

// refusalOf drops a parser's words, which quote the mail.
func refusalOf(err error) error {
	if errors.Is(err, errLongHeader) {
		return errLongHeader
	}
	return errUnreadable
}

// usable reports whether an entity that came with err can be read, if only undecoded.
func usable(err error) bool {
	return err == nil || message.IsUnknownCharset(err) || message.IsUnknownEncoding(err)
}

// bodies are the first text of each kind in a mail.
type bodies struct{ plain, html string }

func (b *bodies) search(e *message.Entity, depth int) (err error) {
	if kind, params, _ := e.Header.ContentType(); strings.HasPrefix(kind, "multipart/") {
		return b.searchParts(e.Body, params["boundary"], depth+1)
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

func (b *bodies) searchParts(body io.Reader, boundary string, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	source := &io.LimitedReader{R: body}
	parts := textproto.NewMultipartReader(source, boundary)
	for b.plain == "" {
		part, err := readHeader(source, maxPartHeader, parts.NextPart)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		entity, err := message.New(message.Header{Header: part.Header}, part)
		if usable(err) {
			err = b.search(entity, depth)
		}
		if err != nil {
			return err
		}
		// What is left of this part must not count as the next one's header.
		_, _ = io.Copy(io.Discard, part) // NextPart meets the same error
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
		text = lenient.Text(text)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}
