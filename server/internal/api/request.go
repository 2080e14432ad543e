// Package api holds what the handlers of all routes share: the request, its
// parameters, the route, and errors in ntfy's format.
package api

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/parse/plainjson"
)

// A Request is an HTTP request with what the server has found out about it.
type Request struct {
	*http.Request
	Writer http.ResponseWriter

	TopicList string     // the {topic} or {topics} of its path
	Name      string     // its {name}
	Token     string     // its {token}
	Address   netip.Addr // of the client
	Device    string     // empty outside the tunnel
	Reach     config.Reach
	Visitor   acl.Visitor // zero on a public route
	query     url.Values  // parsed on first use
	Console   bool        // it came through the console
}

// A requestBody reports a failed read as the client's fault.
type requestBody struct{ io.Reader }

func (b requestBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errBodyCut
	}
	return n, err
}

// A Payload is a body that has not been read, and the length that it declares, or -1.
type Payload struct {
	Reader io.Reader
	Length int64

	contentType string
}

// Payload returns the body, unread.
func (r *Request) Payload() Payload {
	return Payload{requestBody{r.Body}, r.ContentLength, r.Header.Get("Content-Type")}
}

// Decode turns text of the body from its declared charset into UTF-8. What is UTF-8
// already stays, since some libraries declare Latin-1 whatever they send. UTF-16
// can pass for UTF-8, but has NULs.
func (p Payload) Decode(text []byte) []byte {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return text
	}
	kind, params, _ := mime.ParseMediaType(p.contentType)
	isText := strings.HasPrefix(kind, "text/") || kind == "application/json" || kind == "application/x-www-form-urlencoded"
	declared, name := charset.Lookup(params["charset"])
	if !isText || declared == nil || name == "utf-8" {
		return text
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), text) // a bad byte becomes U+FFFD
	return decoded
}

// ReadWhole reads at most limit bytes, and otherwise returns tooLarge.
func (p Payload) ReadWhole(limit int64, tooLarge error) ([]byte, error) {
	if p.Length > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(p.Reader, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

// ReadBody is ReadWhole for the request's own body.
func (r *Request) ReadBody(limit int64, tooLarge error) ([]byte, error) {
	return r.Payload().ReadWhole(limit, tooLarge)
}

// ErrNoJSON is the error for an empty body, which some routes allow.
var ErrNoJSON = ErrJSON.Because(lenient.ErrEmpty)

// ReadJSON reads a body of less than limit bytes. An empty one is ErrNoJSON.
func ReadJSON[T any](r *Request, limit int64) (value T, _ error) {
	body, err := r.ReadBody(limit-1, ErrJSONTooLarge)
	if err != nil {
		return value, err
	}
	if err := lenient.JSON(r.Payload().Decode(body), &value); err != nil {
		return value, ErrJSON.Because(err)
	}
	return value, nil
}

var jsonType = []string{"application/json"}

// Reply answers with one JSON object and a newline.
func (r *Request) Reply(status int, object []byte) error {
	r.Writer.Header()["Content-Type"] = jsonType
	r.Writer.WriteHeader(status)
	_, _ = r.Writer.Write(append(object, '\n')) // a client that has gone needs no answer
	return nil
}

// ReplyText answers with JSON that is already text.
func (r *Request) ReplyText(object string) error { return r.Reply(http.StatusOK, []byte(object)) }

// ReplySuccess answers a request that has no result.
func (r *Request) ReplySuccess() error { return r.ReplyText(`{"success":true}`) }

// ReplyJSON answers with a value.
func ReplyJSON[T any](r *Request, value T) error {
	object, err := plainjson.Marshal(value)
	if err != nil {
		return err
	}
	return r.Reply(http.StatusOK, object)
}

// MaxChangeBody bounds the body of a change to accounts.
const MaxChangeBody = 32 << 10

// ReadChange is ReadJSON for a change to accounts. A slow body must not let a
// caller act after it has lost its credential or its role.
func ReadChange[T any](access *acl.Manager, r *Request) (T, error) {
	wasAdmin := access.Snapshot().IsAdmin(r.Visitor.Caller)
	value, err := ReadJSON[T](r, MaxChangeBody)
	if !access.Snapshot().Recognises(r.Visitor.Caller) || wasAdmin && !access.Snapshot().IsAdmin(r.Visitor.Caller) {
		return value, ErrUnauthorized
	}
	return value, err
}

// Conclude returns the error of a change, or else answers that it succeeded.
func (r *Request) Conclude(err error) error {
	if err != nil {
		return err
	}
	return r.ReplySuccess()
}

// Actor returns what the audit trail says of the request's sender.
func (r *Request) Actor() acl.Actor {
	if r.Console {
		return acl.Actor{Name: r.Visitor.Name(), Door: audit.Console}
	}
	return acl.Actor{Name: r.Visitor.Name(), Door: audit.API}
}
