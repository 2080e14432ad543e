package mail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	plainPart = "Content-Type: text/plain\n\nplain"
	htmlPart  = "Content-Type: text/html\n\n<b>rich</b>"
)

func multipart(boundary string, parts ...string) string {
	return fmt.Sprintf("Content-Type: multipart/mixed; boundary=%[1]s\n\n--%[1]s\n%[2]s\n--%[1]s--", boundary, strings.Join(parts, "\n--"+boundary+"\n"))
}

func alternatives(parts ...string) string {
	return strings.Replace(multipart("alt", parts...), "mixed", "alternative", 1)
}

func nested(depth int) string {
	if depth == 0 {
		return plainPart
	}
	return multipart(fmt.Sprint("b", depth), nested(depth-1))
}

func crlf(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }

var samples = []struct {
	name, raw, title, text string
	refused                bool
}{
	{name: "simple", raw: "Subject: Disk\n  full\n\n one\ntwo \n", title: "Disk full", text: "one\ntwo"},
	{name: "subject alone", raw: "Subject: Disk full\n\n\n", text: "Disk full"},
	{name: "empty", raw: "To: x\n\n"},
	{name: "encoded subject", raw: "Subject: =?koi8-r?B?8NLJ18XU?= =?utf-8?q?_=E2=9C=93=0A?=\n\nx", title: "Привет ✓", text: "x"},
	{name: "base64", raw: "Content-Transfer-Encoding: BASE64\n\nR3LD\nvMOfZQ==\n", text: "Grüße"},
	{name: "quoted Latin-1", raw: "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nGr=FC=\n=DFe", text: "Grüße"},
	{name: "Shift JIS", raw: "Content-Type: text/plain; charset=Shift_JIS\n\n\x93\xfa\x96\x7b", text: "日本"},
	{name: "undeclared charset", raw: "Subject: 5\x80\n\n20\xb0C", title: "5€", text: "20°C"},
	{name: "unknown charset", raw: "Content-Type: text/plain; charset=nonesuch\n\nhi", text: "hi"},
	{name: "broken UTF-8", raw: "Content-Type: text/plain; charset=UTF-8\n\nü\xff\x00!", text: "ü\uFFFD!"},
	{name: "broken parameter", raw: "Content-Type: Text/Plain; charset\n\nhi", text: "hi"},
	{name: "long subject", raw: "Subject: " + strings.Repeat("€", 400) + "\n\nx", title: strings.Repeat("€", 340) + "…", text: strings.Repeat("€", 400) + "\n\nx"},
	{name: "HTML", raw: "Content-Type: text/html\n\n<title>t</title><style>p{}</style><p>a &amp;\n <i>b</i>c</p><p>d<br/>e<!-- f --><pre>g\nh</pre>", text: "a & bc\n\nd\ne\ng\nh"},
	{name: "plain wins", raw: alternatives(htmlPart, plainPart), text: "plain"},
	{name: "blank plain loses", raw: alternatives("Content-Type: text/plain\n\n ", htmlPart), text: "rich"},
	{name: "text in several parts", raw: multipart("b", alternatives(plainPart, htmlPart), "Content-Type: image/png\n\nPNG", htmlPart), text: "plain\n\nrich"},
	{name: "attached log", raw: multipart("b", htmlPart, "Content-Disposition: attachment; filename=log.txt\n"+plainPart), text: "rich\n\nplain"},
	{name: "picture alone", raw: "Subject: Motion\n" + multipart("b", "Content-Type: image/png\n\nPNG"), text: "Motion"},
	{name: "no last boundary", raw: strings.TrimSuffix(multipart("b", plainPart), "--b--"), text: "plain"},
	{name: "deep", raw: nested(maxDepth), text: "plain"},
	{name: "too deep", raw: nested(maxDepth + 1), refused: true},
	{name: "broken base64", raw: "Content-Transfer-Encoding: base64\n\n!!!!", refused: true},
	{name: "base64 broken after its start", raw: "Content-Transfer-Encoding: base64\n\nYWJj\n!!!!", refused: true},
	{name: "boundary that never comes", raw: "Content-Type: multipart/mixed; boundary=b\n\nwords\n", refused: true},
	{name: "damaged second part", raw: multipart("b", plainPart, "words, and no header"), refused: true},

	{name: "no header", raw: "just some words\n\nand more\n", text: "just some words\n\nand more"},
	{name: "no header, indented", raw: " 3 errors\n", text: "3 errors"},
	{name: "text that looks like a header", raw: "Error: disk full\nHost: nas\n\nSorry", text: "Error: disk full\nHost: nas\n\nSorry"},
	{name: "no empty line", raw: "Subject: Backup\nResult: failed\nsee the log\n", title: "Backup", text: "Result: failed\nsee the log"},
	{name: "unusual last field", raw: "Subject: Backup\nPrecedence: bulk\n\nok", title: "Backup", text: "ok"},
	{name: "mbox", raw: "From root  Sat Dec 26 12:00:00 2026\nSubject: a\n\nb", title: "a", text: "b"},
	{name: "quoted, with raw controls", raw: "Content-Transfer-Encoding: quoted-printable\n\nBackup \x1b[31mFAILED\x7f a=b =3d =\nend=", text: "Backup \x1b[31mFAILED\x7f a=b = end"},
	{name: "quoted, on one long line", raw: "Content-Transfer-Encoding: quoted-printable\n\n" + strings.Repeat("a", 9000), text: strings.Repeat("a", 9000)},
	{name: "base64 with no padding", raw: "Content-Transfer-Encoding: base64\n\nYWJjZA\n", text: "abcd"},
	{name: "base64 padded on each line", raw: "Content-Transfer-Encoding: base64\n\nYQ==\nYmM=\nZGVm\n", text: "abcdef"},
	{name: "cron in the C locale", raw: "Content-Type: text/plain; charset=ANSI_X3.4-1968\n\ngrüße", text: "grüße"},
	{name: "one bad byte", raw: "Subject: a\n\ngrüße 20\xb0C", title: "a", text: "grüße 20°C"},
	{name: "mailx with a control character", raw: "Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\nYRtiDQpj", text: "a\x1bb\nc"},
}

func TestParse(t *testing.T) {
	for _, s := range samples {
		title, text, err := parse(crlf(s.raw))
		equal(t, s.name+": title", title, s.title)
		equal(t, s.name+": text", text, s.text)
		equal(t, s.name+": refused", err != nil, s.refused)
	}
}

func TestParseBoundsHeadersAndNothingElse(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("a:b\n", n) }
	for name, c := range map[string]struct {
		raw  string
		want error
	}{
		"a large header":             {lines(20_000) + plainPart, nil},
		"too large":                  {lines(200_000) + plainPart, errLongHeader},
		"one folded line":            {"a:b\n" + strings.Repeat(" c\n", 200_000) + plainPart, errLongHeader},
		"large in a part":            {multipart("b", lines(5000)+plainPart), nil},
		"too large in a part":        {multipart("b", lines(200_000)+plainPart), errLongHeader},
		"in a later, inner part":     {multipart("b", "\n", multipart("c", "\n", lines(8000)+plainPart)), errLongHeader},
		"a body that looks like one": {plainPart + "\n" + lines(200_000), nil},
		"after a broken attachment":  {multipart("b", "Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n"+lines(200_000), plainPart), nil},
		"after many parts":           {multipart("b", append(slices.Repeat([]string{"Content-Type: image/png\n\nx"}, 5000), plainPart)...), nil},
	} {
		_, text, err := parse(crlf(c.raw))
		equal(t, name, err, c.want)
		equal(t, name+": has its text", strings.HasPrefix(text, "plain"), c.want == nil)
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples {
		f.Add(crlf(s.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		title, text, err := parse(raw)
		if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
			t.Errorf("%v is no refusal", err)
		}
		if !utf8.ValidString(title) || len(title) > maxTitle || strings.ContainsAny(title, "\r\n") {
			t.Errorf("bad title %q", title)
		}
		if !utf8.ValidString(text) || text == "" && title != "" {
			t.Errorf("bad text %q", text)
		}
	})
}
