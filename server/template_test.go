package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

type templated struct {
	Title, Message string
	Priority       int
}

func (r reply) expectTemplated(want templated) {
	r.t.Helper()
	var got templated
	must.Succeed(r.t, json.Unmarshal([]byte(r.expect(http.StatusOK).body), &got))
	equal(r.t, "message", got, want)
}

func TestInlineTemplate(t *testing.T) {
	c := newFixture(t).with("Template: yes")
	c.with(`Title: {{upper .host}}`, `Message: {{.host}} is\n{{.state}}`, `Priority: {{if eq .state "down"}}urgent{{end}}`).
		post("/news", `{"host":"nas","state":"down"}`).expectTemplated(templated{"NAS", "nas is\ndown", 5})
	c.post("/news", `{}`).expectTemplated(templated{Message: emptyText})

	largest := `"` + strings.Repeat("x", maxTemplateData-3) + `"`
	c.with("Message: {{len .}}").post("/news", largest).expectTemplated(templated{Message: "131069"})
	c.post("/news", largest+" ").expect(41303)
	c.post("/news", "text").expect(40042)
	for header, code := range map[string]int{
		`Message: {{repeat 4096 "x"}}`:         http.StatusOK,
		`Message: {{repeat 4097 "x"}}`:         40041,
		`Title: {{repeat 4097 "x"}}`:           40041,
		`Title: {{repeat 1025 "x"}}`:           40057,
		`Priority: {{.missing}}`:               40007,
		`Message: {{`:                          40043,
		`Message: {{call .}}`:                  40044,
		`Message: {{range 1000000000}}{{end}}`: 40055,
	} {
		equal(t, header, c.with(header).post("/news", `{}`).code(), code)
	}
	equal(t, "error", c.with("Title: {{fail .}}").post("/news", `"secret"`).body,
		`{"code":40045,"http":400,"error":"invalid request: the template failed: line 1: it called fail (in the title)"}`+"\n")
}

func TestNamedTemplate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "templates")
	must.Succeed(t, os.MkdirAll(filepath.Join(dir, "folder.yml"), 0o700))
	f := newFixture(t, "template-dir="+dir)
	c := f.with("Title: as {{given}}", "Priority: 1")
	c.post("/news?tpl=grafana", `{"message":"Hot"}`).expectTemplated(templated{"🔔 Grafana", "Hot", 1})

	for name, content := range map[string]string{
		"grafana":    "message: '{{.message}}!'\ntitle:\npriority: 4\nunknown: [key]",
		"../outside": "message: out",
		"empty":      "",
		"unquoted":   "message: {{.secret}}",
		"broken":     "message: 'secret",
		"huge":       strings.Repeat("#", 200_000),
		"long":       "message: " + strings.Repeat("x", 40_000),
	} {
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name+".yml"), []byte(content), 0o600))
	}
	c.post("/news?tpl=grafana", `{"message":"Hot"}`).expectTemplated(templated{"as {{given}}", "Hot!", 4})
	for name, code := range map[string]int{
		"missing": 40047, "../outside": 40047, "empty": 40047, "folder": 40047,
		"unquoted": 40048, "broken": 40048, "huge": 40048, "long": 40056,
	} {
		answer := c.post("/news?tpl="+name, `{}`)
		equal(t, name, answer.code(), code)
		equal(t, name+" is quoted or located", strings.Contains(answer.body, "secret") || strings.Contains(answer.body, dir), false)
	}
}

func TestAlertsAreUrgentAndTheirResolutionReplacesThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, name := range []string{"alertmanager", "grafana"} {
		send := func(query, group, status, severity string) (m broker.Content) {
			body := fmt.Sprintf(`{"groupKey":%q,"status":%q,"alerts":[{},{"status":%[2]q,"labels":{"severity":%q}}]}`, group, status, severity)
			must.Succeed(t, json.Unmarshal([]byte(f.post("/news?template="+name+query, body).expect(http.StatusOK).body), &m))
			return m
		}
		firing, resolved := send("&priority=2", "disk", "firing", "critical"), send("", "disk", "resolved", "critical")
		other := send("&priority=5", "load", "firing", "warning")
		equal(t, name+": priorities", [3]int{firing.Priority, resolved.Priority, other.Priority}, [3]int{5, 0, 5})
		if firing.SequenceID == "" || resolved.SequenceID != firing.SequenceID || other.SequenceID == firing.SequenceID {
			t.Errorf("%s: the sequences are %q, %q and %q", name, firing.SequenceID, resolved.SequenceID, other.SequenceID)
		}
		equal(t, name+": the request's own", send("&sid=mine", "disk", "firing", "").SequenceID, "mine")
	}
}
