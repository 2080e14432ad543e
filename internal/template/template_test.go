package template

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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

// refused would each take minutes or gigabytes if nothing stopped them.
var refused = map[string]error{
	`{{range 1000000000000}}{{end}}`:                                            ErrTooSlow,
	`{{range 100000}}{{range 100000}}{{range 100000}}{{end}}{{end}}{{end}}`:     ErrTooSlow,
	`{{regexFindAll "(a?){200}b|a" (repeat 10000 "aaaaaaaa") -1}}`:              ErrTooSlow,
	`{{$s := "x"}}{{range 64}}{{$s = print $s $s}}{{end}}`:                      ErrFailed,
	`{{$l := list 1}}{{range 64}}{{$l = list $l $l}}{{end}}{{$l}}`:              ErrFailed,
	`{{$l := list 1}}{{range 64}}{{$l = list $l $l}}{{end}}{{deepEqual $l $l}}`: ErrFailed,
	`{{$d := dict}}{{$_ := set $d "self" $d}}{{toJSON $d}}`:                     ErrFailed,
	`{{$d := dict}}{{$_ := set $d "self" $d}}{{$d}}`:                            ErrFailed,
	`{{$f := repeat 9999 "%999999[1]d"}}{{printf $f 1}}`:                        ErrFailed,
	`{{repeat 1000000000 "x"}}`:                                                 ErrFailed,
	`{{until 1000000000}}`:                                                      ErrFailed,
	`{{indent 1000000000 "x"}}`:                                                 ErrFailed,
	`{{$s := repeat 9999 "aaaaaaaaaa"}}{{replace "" $s $s}}`:                    ErrFailed,
	`{{$s := repeat 9999 "aaaaaaaaaa"}}{{join $s (until 9999)}}`:                ErrFailed,
	`{{range 20000}}` + strings.Repeat("x", 1000) + `{{end}}`:                   ErrFailed,
	"{{" + strings.Repeat("(", 2000) + "1" + strings.Repeat(")", 2000) + "}}":   ErrSyntax,
	strings.Repeat("x", maxSource+1):                                            ErrTooLong,
	`{{ call .secret }}`:                                                        ErrBanned,
	`{{define "a"}}{{template "a"}}{{end}}`:                                     ErrBanned,
	`{{block "a" .}}{{end}}`:                                                    ErrBanned,
	`{{hunter2}}`:                                                               ErrSyntax,
	`{{_toll -1000000}}`:                                                        ErrSyntax,
	`{{range .secret}}{{end}}`:                                                  ErrFailed,
	`{{fail .secret}}`:                                                          ErrFailed,
	`{{mustToDate "2006" .secret}}`:                                             ErrFailed,
}

func TestRender(t *testing.T) {
	for source, want := range rendered {
		if got, err := Render(t.Context(), source, []byte(data)); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestBoundsStopTheRun(t *testing.T) {
	for source, want := range refused {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Render(t.Context(), source, []byte(data))
		runtime.ReadMemStats(&after)
		if !errors.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80s gave %v, want %v", source, err, want)
		}
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 16*maxBytes {
			t.Errorf("%.80s allocated %d MiB", source, spent>>20)
		}
	}
}

func TestBuiltInTemplates(t *testing.T) {
	const alerts = `{"status":"firing","externalURL":"https://m.example","commonLabels":{"alertname":"DiskFull"},"alerts":[
		{"status":"firing","labels":{"instance":"nas"},"annotations":{"summary":"95% used"},"values":{"A":95.126}},
		{"status":"resolved","labels":{"alertname":"DiskFull"}}]}`
	const repository = `"repository":{"full_name":"org/app","html_url":"https://g.example/org/app"},"sender":{"login":"bot"}`
	for _, c := range []struct{ name, body, want string }{
		{"alertmanager", alerts, "🔥 Firing: DiskFull ×2|🔥 nas: 95% used\n✅ DiskFull\n\nhttps://m.example"},
		{"grafana", alerts, "🔥 Firing: DiskFull ×2|🔥 nas: 95% used (A=95.13)\n✅ DiskFull\n\nhttps://m.example"},
		{"grafana", `{"state":"ok","ruleName":"Load","message":"Back to normal"}`, "✅ Resolved: Load|Back to normal"},
		{
			"github", `{"action":"closed","pull_request":{"number":1234567,"title":"Fix it","merged":true,"html_url":"https://g.example/p"},` + repository + `}`,
			"org/app: PR #1234567 merged|Fix it\nby bot\n\nhttps://g.example/p",
		},
		{
			"github", `{"ref":"refs/heads/main","pusher":{"name":"bot"},"commits":[{"message":"One\n\nWhy"}],"compare":"https://g.example/c",` + repository + `}`,
			"org/app: 1 commit pushed to main|• One\nby bot\n\nhttps://g.example/c",
		},
		{"github", `{}`, "GitHub: new activity|by someone"},
	} {
		sources, err := Load("", c.name)
		if err != nil {
			t.Fatal(err)
		}
		title, titleErr := Render(t.Context(), *sources.Title, []byte(c.body))
		message, messageErr := Render(t.Context(), *sources.Message, []byte(c.body))
		if got := title + "|" + message; got != c.want {
			t.Errorf("%s gave %q, %v, %v; want %q", c.name, got, titleErr, messageErr, c.want)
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
