package e2e

import (
	"strings"
	"testing"
)

func TestNtfyTemplates(t *testing.T) {
	folder := newSandbox(t)
	folder.write("disk.yml", []byte("title: '{{.host}}'\nmessage: |\n  {{.load}}\n  on {{.host}}\npriority: '{{.level}}'\n"))
	folder.write("untitled.yml", []byte("message: '{{.host}}'\n"))
	folder.write("broken.yml", []byte("message: [\n"))
	d := newDuet(t, 62, "NTFY_TEMPLATE_DIR="+folder.dir)

	const data = `{"host":"db-1","load":0.5,"count":3,"big":12345678,"level":"high","up":false,"none":null,"disks":["a","b"],"deep":{"key":"<v>"}}`
	for _, template := range []string{
		`plain`, `{{.host}}`, `{{.load}} {{.count}} {{.up}}`, `{{.big}}`, `{{.missing}}`, `{{.none}}`, `{{.deep.key}}`, `{{.disks}} {{.deep}}`, `a\nb`,
		`{{range $i, $d := .disks}}{{$i}}={{$d}} {{end}}`, `{{if gt .load 0.2}}busy{{else}}idle{{end}}`, `{{with .deep}}{{.key}}{{end}}`, `{{if .up}}up{{end}}`,
		`{{printf "%.2f %s" .load .host}}`, `{{index .disks 1}} {{len .disks}}`, `{{.host | upper | quote}}`, `{{.host | replace "-" " " | title}}`,
		`{{.missing | default "none"}}`, `{{join ", " .disks}}`, `{{add .count 2}} {{mul .count 3}} {{div 7 2}} {{round 1.256 2}}`, `{{toJSON .deep}}`,
		`{{trunc 2 .host}} {{substr 1 3 .host}} {{repeat 2 "ab"}} {{trimPrefix "db" .host}}`, `{{splitList "-" .host | last}}`, `{{b64enc .host}}`,
		`{{regexReplaceAll "[0-9]" .host "N"}}`, `{{ternary "a" "b" .up}}`, `{{dateInZone "2006-01-02" 86400 "UTC"}}`, `{{hasKey .deep "key"}} {{keys .deep}}`,
		`{{`, `{{nothing}}`, `{{.host.key}}`, `{{index .disks 9}}`, `{{gt .count 1}}`, `{{fail "no"}}`, `{{env "HOME"}}`,
		`{{template "a"}}`, `{{define "a"}}{{end}}`, `{{call .host}}`, `{{repeat 5000 "a"}}`,
	} {
		d.same("POST /news", data, "Template: yes", "Message: "+template)
	}
	for _, query := range []string{
		"tpl=1&t={{.host}}", "x-template=true&p={{.level}}", "template=yes&p={{.host}}", "tpl=1&tags={{.host}}&click={{.host}}", "tpl=1",
		"tpl=disk", "tpl=disk&m=loses&t=loses&p=1", "tpl=untitled&t=stays", "tpl=broken", "tpl=absent", "tpl=../disk", "tpl=1&up=1&m={{.host}}",
		"tpl=1&attach=https://example.org&t={{.host}}",
	} {
		d.same("POST /news?"+query, data)
	}
	for _, body := range []string{"", "text", `["a"]`, `"a"`, "7", "null", `{"a":`, `"` + strings.Repeat("a", 128<<10) + `"`} {
		d.same("POST /news?tpl=1&m={{.}}", body)
	}
	d.differs(`"message":"db-1","time"`, `"priority":5`, "POST /news?tpl=untitled&p=5", data)
	d.differs("triggered", "db-1", "POST /news", data, "Template: no")
}
