package config

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/property"

	"github.com/tacet-push/tacet/internal/topic"
)

func TestWhichFileIsRead(t *testing.T) {
	isolate(t)
	wantFile := func(want string, args ...string) {
		t.Helper()
		writeFile(t, want, "")
		if got := mustLoad(t, parseArgs(t, append([]string{"serve"}, args...)...)).File; got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
	wantFile("volume.yml")
	wantFile("ntfy.yml")
	wantFile("server.yml")
	t.Setenv("NTFY_CONFIG_FILE", "a.yml")
	wantFile("a.yml")
	t.Setenv("TACET_CONFIG_FILE", "b.yml")
	wantFile("b.yml")
	wantFile("c.yml", "-c", "c.yml")
}

func TestUnusableFile(t *testing.T) {
	for want, in := range map[string]invocation{
		"flag --config: gone.yml: cannot read the file (no such file":             {args: []string{"-c", "gone.yml"}},
		"variable NTFY_CONFIG_FILE: gone.yml: cannot read the file (no such file": {env: []string{"NTFY_CONFIG_FILE=gone.yml"}},
		"flag --config: .: cannot read the file (is a directory)":                 {args: []string{"-c", "."}},
		"default settings file: server.yml: the file is larger than 4 MiB":        {file: strings.Repeat("#", 4<<20+1)},
	} {
		_, err := Load(in.command(t))
		wantProblems(t, err, want)
	}
}

func TestDanglingDefaultFileIsNotSkipped(t *testing.T) {
	cmd := invocation{}.command(t)
	if err := os.Symlink("unmounted.yml", "server.yml"); err != nil {
		t.Fatal(err)
	}
	_, err := Load(cmd)
	wantProblems(t, err, "default settings file: server.yml: cannot read the file")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# Café\nbehind-proxy: true\ncache-duration: 2h\ncache-size-limit: 15M\nunifiedpush-topics:\n  - \"up*\"\n  - \"*_push\"\n"
	const cleanList = "\n  - \"up*\"\n  - \"*_push\""
	with := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(clean) }
	utf16 := func(order unicode.Endianness) string {
		return must.Get(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(with("\n", "\r\n")))
	}
	want := defaults()
	want.File, want.Proxy.Behind, want.CacheDuration, want.CacheSizeLimit = "server.yml", true, 2*time.Hour, 15<<20
	want.Limits.MessageExpiry = want.CacheDuration
	want.UnifiedPush.Topics = topic.Patterns{"up*", "*_push"}

	for name, file := range map[string]string{
		"clean":                     clean,
		"byte-order mark":           "\ufeff" + clean,
		"CRLF":                      with("\n", "\r\n"),
		"CR":                        with("\n", "\r"),
		"UTF-16LE":                  utf16(unicode.LittleEndian),
		"UTF-16BE":                  utf16(unicode.BigEndian),
		"Windows-1252 comment":      with("é", "\xe9"),
		"tabs":                      with("  - ", "\t-\t", ": ", ":\t"),
		"trailing blanks":           with("\n", " \t\n"),
		"curly quotes":              with(`"up*"`, "“up*”", `"*_push"`, "‘*_push’", "2h", "„2h“"),
		"no-break spaces":           with(" ", "\u00a0"),
		"no-break space in a value": with("15M", "15\u00a0MB", "2h", "\"2\u202fhours\""),
		"cache in memory":           clean + "cache-file: \":memory:\"\n",
		"cache in shared memory":    clean + "cache-file: file::memory:?cache=shared\n",
		"zero-width space":          with("2h", "2h\u200b"),
		"Yes":                       with("true", "Yes"),
		"on":                        with("true", "on"),
		"quoted boolean":            with("true", `"true"`),
		"units spelled out":         with("15M", "15 MB", "2h", "2 hours"),
		"text for a list":           with(cleanList, " up*, *_push,"),
		"block text for a list":     with(cleanList, " |\n  up*\n  *_push"),
		"brackets":                  with(cleanList, ` [up*, "*_push"]`),
		"empty item":                clean + "  -\n",
		"null values":               clean + "listen-http:\nauth-users: ~\nauth-file: null\n",
		"empty values":              clean + "base-url: ''\nauth-users: []\ndatabase-url: \"\"\n",
		"document markers":          "---\n" + clean + "---\n# the end\n",
		"anchor":                    with("true", "&yes true") + "enable-metrics: &no false\ndebug: *no\n",
	} {
		t.Run(name, func(t *testing.T) { wantConfig(t, mustLoad(t, invocation{file: file}.command(t)), want) })
	}
}

func TestANoBreakSpaceStaysInAPasswordButNotInALogOverride(t *testing.T) {
	load := func(space string) *Config {
		file := strings.ReplaceAll("smtp-sender-pass: 'a~b'\nlog-level-overrides: 'tag=smtp~->~debug'", "~", space)
		return mustLoad(t, invocation{file: file}.command(t))
	}
	want := load(" ")
	want.Mail.Password = "a\u00a0b"
	wantConfig(t, load("\u00a0"), want)
}

func TestFilesThatSayNothing(t *testing.T) {
	want := defaults()
	want.File = "server.yml"
	for _, file := range []string{"\n", "\ufeff", "# only\n# comments", "---\n", "{}"} {
		wantConfig(t, mustLoad(t, invocation{file: file}.command(t)), want)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for mistake, want := range map[string]string{
		"cache-fiel: x":                            `3: unknown key "cache-fiel"; did you mean cache-file?`,
		"NTFY_BASE_URL: x":                         `3: unknown key "NTFY_BASE_URL"; did you mean base-url?`,
		"cache-fiel:":                              `3: unknown key "cache-fiel"`,
		"access-control-file: x":                   `3: unknown key "access-control-file"; remove it`,
		"enable-cors: true":                        `3: unknown key "enable-cors"; remove it`,
		testToken + ": x":                          "3: unknown key; remove it",
		"auth-file: ':memory:'":                    "3: auth-file: only cache-file can be in memory",
		"log_level: warn":                          "3: log-level: it is already set on line 2",
		"---\nlog-level: warn":                     "4: this begins a second YAML document",
		"auth-access:\n  - *:up*:write-only":       "4: YAML gives a leading * a meaning",
		"unifiedpush-topics: [up*, *push]":         "3: YAML gives a leading * a meaning",
		"listen-http: -":                           "3: YAML takes a lone dash for a list",
		"listen-http: [::]:80":                     "3: YAML takes a leading [ for a list",
		"cache-file:cache.db":                      `3: a setting is written "key: value"`,
		"cache-file = cache.db":                    `3: a setting is written "key: value"`,
		"cache-file: \"cache.db”":                  "3: the quote is not closed",
		"cache-file: x\x1a":                        "3: the line holds a control character",
		"disallowed-topics:\n  - a\n  -b":          "5: an item of a list needs a space",
		"disallowed-topics:\n    - a\n  - b":       "5: not valid YAML",
		"disallowed-topics: [a, b":                 "3: not valid YAML",
		"  cache-file: x":                          "3: not valid YAML",
		"```yaml":                                  "3: this is a Markdown code fence",
		"a remark":                                 "3: not valid YAML",
		`cache-file: "C:\data\cache.db"`:           "3: not valid YAML",
		`cache-file: "C:\ntfy"`:                    "3: cache-file: it holds a line break",
		"cache-file: caf\xe9.db":                   "3: cache-file: it holds bytes that are not UTF-8",
		"cache-file:\n  - a.db":                    "3: cache-file: it takes one value, not a list",
		"cache-file: /var/cache/":                  "3: cache-file: a path that ends in / is a folder",
		"cache-file: ~/cache.db":                   "3: cache-file: only a shell expands ~",
		"disallowed-topics:\n  - a\n  - b: c":      "5: item 2 of disallowed-topics: YAML reads this as keys with values",
		"disallowed-topics: a, b c":                "3: item 2 of disallowed-topics: a topic is 1 to 64",
		"listen-http: 2586":                        `3: listen-http: a port alone is not an address; write "127.0.0.1:2586"`,
		"base-url: push.example.org":               "3: base-url: it must be http:// or https://",
		"cache-duration: ''":                       "3: cache-duration: not a duration",
		"keepalive-interval: 45":                   "3: keepalive-interval: not a duration",
		"websocket-keepalive-interval: 4s":         "3: websocket-keepalive-interval: too short",
		"visitor-prefix-bits-ipv4: 33":             "3: visitor-prefix-bits-ipv4: not a prefix length",
		"proxy-trusted-hosts: 10.0.0.1 10.0.0.2":   "3: proxy-trusted-hosts: not a host",
		"proxy-trusted-hosts: 10.0.0.256":          "3: proxy-trusted-hosts: not a host",
		"smtp-sender-pass: “it’s #1”":              "3: curly quotes do not keep YAML from ending",
		"smtp-sender-pass: “a: b”":                 "3: curly quotes do not keep YAML from ending",
		"upstream-topics: [“a,b”]":                 "3: curly quotes do not keep YAML from ending",
		"push-apps: [{id: a, title:b}]":            "3: push-apps: put a space after the colon of title",
		"database-url: postgres://h/db?sslmode=on": "3: database-url: sslmode: the choices are",
		"matrix-payload: ids, full":                "3: item 2 of matrix-payload: it gives the same apps a second mode",
		"enable-login: maybe":                      "3: enable-login: neither on nor off",
	} {
		t.Run(want, func(t *testing.T) {
			file := "# Settings\nlog-level: info\n" + mistake + "\n\nlog-format: \"text\"\n"
			_, err := Load(invocation{file: file}.command(t))
			wantProblems(t, err, "server.yml:"+want)
		})
	}
}

func TestFilesThatAreNoSettings(t *testing.T) {
	for file, want := range map[string]string{
		"\n- a\n- b\n":                    `server.yml:2: expected "key: value"`,
		"NTFY_BASE_URL=http://x":          `server.yml:1: a setting is written "key: value"`,
		"d\x00:\x00 \x001\x00\n\x00#\x00": "server.yml:1: this looks like UTF-16",
	} {
		_, err := Load(invocation{file: file}.command(t))
		wantProblems(t, err, want)
	}
}

func TestAnyFileLoadsOrNamesALine(t *testing.T) {
	cmd := invocation{}.command(t)
	piece := rapid.SampledFrom([]string{
		"auth-access", "listen-http", "cache-file", "web-root", ": ", ":", "\n", "\n  - ", "\t", " ", "---", "...",
		"*a", "&a ", "<<", "? ", "!!", "[", "]", "{", "}", ",", `"`, "'", "“", "|", "#", "%", "~", "\xff", "\x00", "x",
	})
	property.Check(t, func(rt *rapid.T) {
		writeFile(t, "server.yml", strings.Join(rapid.SliceOfN(piece, 0, 20).Draw(rt, "pieces"), ""))
		if _, err := Load(cmd); err != nil && !startsWithLine.MatchString(err.Error()) {
			rt.Fatalf("no line in %q", err)
		}
	})
}

var startsWithLine = regexp.MustCompile(`^server\.yml:[1-9]\d*: `)
