package mail

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"regexp"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/charset"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

var errBase64 = &Refusal{Reason: "the mail cannot be read: its text is declared as base64, and is not"}

var quotedByte = regexp.MustCompile(`=([[:xdigit:]]{2}|[ \t]*(\r?\n|$))`)

// decodeTransfer undoes a transfer encoding. The libraries' decoders stop at what
// devices get wrong: a raw control character, or padding that is missing or early.
func decodeTransfer(header message.Header, body []byte) (decoded []byte, err error) {
	switch bareValue(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		return quotedByte.ReplaceAllFunc(body, func(escape []byte) []byte {
			value, _ := hex.AppendDecode(nil, escape[1:]) // nothing, for a soft line break
			return value
		}), nil
	case "base64":
		for piece := range bytes.SplitSeq(bytes.Join(bytes.Fields(body), nil), []byte("=")) {
			if decoded, err = base64.RawStdEncoding.AppendDecode(decoded, piece); err != nil {
				return nil, errBase64
			}
		}
		return decoded, nil
	}
	return body, nil
}

var lineEnd = regexp.MustCompile(`\r+\n`)

// decodeCharset returns UTF-8 with Unix line ends.
func decodeCharset(header message.Header, content []byte) string {
	_, params, _ := header.ContentType()
	name := strings.ToLower(params["charset"])
	switch name {
	case "", "utf-8", "us-ascii", "ascii", "ansi_x3.4-1968": // cron declares ASCII, whatever a job prints
	default:
		if decoder, err := charset.Reader(name, bytes.NewReader(content)); err == nil {
			content, _ = io.ReadAll(decoder) // what it cannot decode becomes U+FFFD
		}
	}
	return lineEnd.ReplaceAllString(toUTF8(string(content), name), "\n")
}

// toUTF8 takes a byte that is not UTF-8 for Windows-1252, unless the text claims to be UTF-8.
func toUTF8(text, declared string) string {
	if declared != "utf-8" {
		text = lenient.Text(text)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}
