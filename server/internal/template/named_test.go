package template

import (
	"strings"
	"testing"
)

func github(fields string) string {
	return `{"repository":{"full_name":"ann/kite","html_url":"https://git.example/kite"},"sender":{"login":"bo"},` + fields + `}`
}

func TestBuiltins(t *testing.T) {
	const (
		thread = `{"number":1234567,"title":"Tail is loose","body":"It flaps.\r\nA lot.","merged":true,"html_url":"https://git.example/7"}`
		home   = "by bo\n\nhttps://git.example/kite"
	)
	commits := strings.Repeat(`{"message":"Tie the tail\n\nIt flapped."},`, 6) + `{"message":"Tidy"}`
	for _, c := range []struct{ name, document, title, message string }{
		{"alertmanager", readTestdata(t, "alertmanager.json"), "🔥 Firing: DiskFull (critical) ×2",
			"🔥 nas:9100: /srv is 97% full\n✅ pi:9100: DiskFull\n\nhttps://alerts.example.org"},
		{"alertmanager", `{"status":"resolved","receiver":"ops","truncatedAlerts":2,"alerts":[{"labels":null,"annotations":{"summary":"Down","description":"No ping."}}]}`,
			"✅ Resolved: ops", "Down\nNo ping.\n… and 2 more"},
		{"grafana", readTestdata(t, "grafana.json"), "✅ Resolved: Freezer warm",
			"cellar: Above -15 °C (B=-18.26, C=0)\n\nhttps://grafana.example.org/alerting/grafana/f1/view"},
		{"grafana", `{"state":"alerting","ruleName":"Load","title":"[Alerting] Load","message":"Over 8","ruleUrl":"https://g.example/1"}`,
			"🔥 Firing: Load", "Over 8\n\nhttps://g.example/1"},
		{"grafana", `{"state":"ok","ruleName":"Load","message":"Back to normal"}`, "✅ Resolved: Load", "Back to normal"},
		{"github", github(`"ref":"refs/heads/main","pusher":{"name":"bo"},"compare":"https://git.example/c","commits":[{"message":"Tidy"}]`),
			"ann/kite: 1 commit pushed to main", "• Tidy\nby bo\n\nhttps://git.example/c"},
		{"grafana", `{}`, "🔔 Grafana", ""},
		{"github", `{}`, "GitHub: new activity", "by someone"},
		{"github", github(`"zen":"Go slow.","hook_id":1`), "ann/kite: webhook connected", "Go slow.\n" + home},
		{"github", github(`"action":"created","starred_at":"2026-03-01T09:12:00Z"`), "ann/kite: ⭐ new star", home},
		{"github", github(`"action":"deleted","starred_at":null`), "ann/kite: star removed", home},
		{"github", github(`"ref":"v2","ref_type":"tag","master_branch":"main"`), "ann/kite: tag v2 created", home},
		{"github", github(`"forkee":{"html_url":"https://git.example/bo"}`), "ann/kite: forked", "by bo\n\nhttps://git.example/bo"},
		{"github", github(`"action":"opened","issue":` + thread), "ann/kite: issue #1234567 opened",
			"Tail is loose\nbo: It flaps.\nA lot.\n\nhttps://git.example/7"},
		{"github", github(`"action":"closed","pull_request":` + thread), "ann/kite: PR #1234567 merged", "Tail is loose\nby bo\n\nhttps://git.example/7"},
		{"github", github(`"action":"created","comment":{"body":"` + strings.Repeat("é", 501) + `"},"issue":` + thread),
			"ann/kite: comment on #1234567", "Tail is loose\nbo: " + strings.Repeat("é", 500) + "…"},
		{"github", github(`"action":"submitted","review":{"state":"changes_requested","body":null},"pull_request":` + thread),
			"ann/kite: PR #1234567 changes requested", "Tail is loose\nby bo"},
		{"github", github(`"action":"published","release":{"tag_name":"v2","name":null,"body":"Flies."}`), "ann/kite: release v2 published", "bo: Flies."},
		{"github", github(`"action":"completed","workflow_run":{"name":"CI","display_title":"Tidy","conclusion":"failure","head_branch":"main"}`),
			"ann/kite: ❌ CI failure", "Tidy\nby bo on main"},
		{"github", github(`"ref":"refs/heads/main","pusher":{"name":"bo"},"compare":"https://git.example/c","commits":[` + commits + `]`),
			"ann/kite: 7 commits pushed to main", strings.Repeat("• Tie the tail\n", 5) + "… and 2 more\nby bo\n\nhttps://git.example/c"},
	} {
		sources, err := Load("", c.name)
		if err != nil {
			t.Fatal(err)
		}
		expectText(t, *sources.Title, c.document, c.title)
		expectText(t, *sources.Message, c.document, c.message)
	}
}

func TestAStormOfAlertsFitsOneMessage(t *testing.T) {
	text := strings.Repeat("満", 200)
	alert := `{"labels":{"instance":"` + text + `"},"annotations":{"summary":"` + text + `"},"values":{"A":1e300}}`
	document := `{"alerts":[` + strings.Repeat(alert+",", 99) + alert + `]}`
	for _, name := range []string{"alertmanager", "grafana"} {
		sources, _ := Load("", name)
		message, err := Render(t.Context(), *sources.Message, []byte(document))
		if err != nil || len(message) > 4096 || !strings.HasSuffix(message, "… and 95 more") {
			t.Errorf("%s: got %d bytes, %v", name, len(message), err)
		}
	}
}
