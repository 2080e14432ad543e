package template

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const data = `{"name":" Disk full ","n":3,"tags":["b","a","b"],"host":{"ip":"10.0.0.1"},"at":1800000000,"secret":"hunter2"}`

var rendered = map[string]string{
	`{{.name | trim | upper}} {{.missing | default "none"}}`:                  "DISK FULL none",
	`{{.tags | uniq | sortAlpha | join "+"}} {{first .tags}} {{len .tags}}`:   "a+b b 3",
	`{{add .n 1}} {{mul .n 2}} {{round 2.567 1}} {{seq 3}}`:                   "4 6 2.6 1 2 3",
	`{{dig "host" "ip" "?" .}} {{keys .host}} {{toJSON (pick . "n")}}`:        `10.0.0.1 [ip] {"n":3}`,
	`{{dateInZone "2006-01-02 15:04" .at "Asia/Tokyo"}}`:                      "2027-01-15 17:00",
	`{{regexReplaceAll "(\\d+)$" .host.ip "<$1>"}} {{b64enc "hi"}}`:           "10.0.0.<1> aGk=",
	`{{range $i, $t := .tags}}{{if eq $i 2}}{{break}}{{end}}{{$t}}\n{{end}}.`: "b\na\n.",
	`{{if gt .n 2.0}}{{printf "%05.1f" .n}}{{end}} {{index .tags 1 | quote}}`: `003.0 "a"`,
	`{{$sum := 0}}{{range until 5000}}{{$sum = add $sum .}}{{end}}{{$sum}}`:   "12497500",
	`{{"call the template" | title}}`:                                         "Call The Template",
}

func TestRender(t *testing.T) {
	for source, want := range rendered {
		if got, err := Render(t.Context(), source, []byte(data)); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestLoadFromAFolder(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"github.yml": "\ufefftitle: mine\r\n", "broken.yml": "\nmessage: {{.a}}"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if own, err := Load(dir, "github"); err != nil || *own.Title != "mine" || own.Message != nil {
		t.Errorf("the folder's template gave %+v, %v", own, err)
	}
	if _, err := Load(dir, "broken"); !errors.Is(err, ErrFile) || !strings.Contains(err.Error(), "broken.yml:2") {
		t.Errorf("the broken one gave %v", err)
	}
	if _, err := Load(filepath.Join(dir, "below"), "../github"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a path gave %v", err)
	}
}

func FuzzRender(f *testing.F) {
	for source := range rendered {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Render(t.Context(), source, []byte(data)); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q quotes the data: %v", source, err)
		}
	})
}
