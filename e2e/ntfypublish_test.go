package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"
)

const withUploads = "NTFY_ATTACHMENT_CACHE_DIR=attachments"

// publishParameters has each parameter's aliases and some values, good and bad.
// The first value is a good one.
var publishParameters = []struct {
	aliases string
	json    string // its key, if a JSON body takes it as a string
	values  []string
}{
	{"X-Message Message m", "message", []string{"disk full", `two\nlines`, " padded ", "<b>&</b>", "größer 😀", `"quoted"`}},
	{"X-Title Title t", "title", []string{"Backup", `not\ntwo`, "  padded  ", "日本語", "a, b; c=d"}},
	{"X-Priority Priority prio p", "", []string{"5", "1", "2", "3", "4", "min", "low", "default", "HIGH", "max", "Urgent", "0", "6", "-1", "1,2", "loud"}},
	{"X-Tags Tags tag ta", "", []string{"warning,skull", " a , b ", "one", "a,,b", "a,", ",", "a,a", "ü,two words"}},
	{"X-Click Click", "click", []string{"https://example.org/?a=1&b=2", "mailto:a@example.org", "not a link"}},
	{"X-Icon Icon", "icon", []string{"https://example.org/i.png", "http://example.org", "ftp://example.org/i.png", "HTTPS://example.org/i.png", "i.png"}},
	{"X-Attach Attach a", "attach", []string{
		"https://example.org/a/cat.jpg", "https://example.org", "https://example.org/", "https://example.org/dir/",
		"https://example.org/a%20b.pdf?x=1#y", "https://example.org/%zz", "https://example.org/.", "file:///a",
	}},
	{"X-Filename Filename file f", "", []string{"notes.txt", "no extension", "../up.txt", "ünï.log", "app.apk"}},
	{"X-Actions Actions action", "", []string{"view, Open, https://example.org", "broadcast, Go", "fly, Away"}},
	{"X-Markdown Markdown md", "", []string{"yes", "1", "TRUE", "no", "0", "maybe"}},
	{"X-Delay Delay X-At At X-In In", "delay", []string{"30m", "1h30m", "2 days", "45 seconds", "1s", "4d", "soon"}},
	{"X-Email X-E-Mail Email E-Mail mail e", "email", []string{"ada@example.org"}},
	{"X-Call Call", "call", []string{"+12223334444", "yes"}},
	{"X-Cache Cache", "cache", []string{"no", "yes", "0", "1", "False", "maybe"}},
	{"X-Firebase Firebase", "firebase", []string{"no", "yes"}},
	{"X-UnifiedPush UnifiedPush up", "", []string{"1", "no"}},
	{"X-Sequence-ID Sequence-ID sid", "sequence_id", []string{"job-1", "A_b", strings.Repeat("s", 64), strings.Repeat("s", 65), "a b"}},
	{"X-Poll-ID Poll-ID", "", []string{"abcdefghijkl", "anything"}},
}

func queryPair(alias, value string) string {
	return strings.ToLower(alias) + "=" + url.QueryEscape(value)
}

func jsonText[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestNtfyPublishParameters(t *testing.T) {
	d := newDuet(t, 348, withUploads)
	for _, p := range publishParameters {
		aliases := strings.Fields(p.aliases)
		for _, alias := range aliases {
			d.same("POST /news", "", alias+": "+p.values[0])
			d.same("GET /news/publish?"+queryPair(alias, p.values[0]), "")
		}
		for _, value := range p.values {
			d.same("PUT /news", "text", aliases[0]+": "+value)
			d.same("POST /news?"+queryPair(aliases[1], value), "")
			if p.json != "" {
				d.same("POST /", jsonText(map[string]string{"topic": "news", p.json: value}))
			}
		}
	}
}

func TestNtfyGeneratedPublishing(t *testing.T) {
	d := newDuet(t, 235, withUploads)
	random := rand.New(rand.NewPCG(25, 86))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for i := range 150 {
		topic := fmt.Sprint("topic", i)
		var headers, query []string
		var named bool
		for _, p := range publishParameters {
			// With a file name, a push is one of the differences in TestNtfyUploads.
			if random.IntN(6) > 0 || p.aliases == "X-UnifiedPush UnifiedPush up" && named {
				continue
			}
			named = named || strings.HasPrefix(p.aliases, "X-Filename")
			alias, value := pick(strings.Fields(p.aliases)...), pick(p.values[0], pick(p.values...))
			if random.IntN(2) == 0 {
				headers = append(headers, alias+": "+value)
			} else {
				query = append(query, queryPair(alias, value))
			}
		}
		route := fmt.Sprintf(pick("PUT /%s", "POST /%s", "POST /%s/step", "GET /%s/trigger"), topic)
		answer := d.same(route+"?"+strings.Join(query, "&"), pick("", "text", " two\nlines\n", "\xff\xfe binary"), headers...)
		if answer.has("status 200") {
			d.same("GET /"+topic+"/json?poll=1&sched=1", "")
		}
	}
}

func TestNtfyHeadersAndQueries(t *testing.T) {
	d := newDuet(t, 61)
	for _, headers := range [][]string{
		{"Title: =?UTF-8?B?8J+HqfCfh6o=?="},
		{"Title: =?utf-8?q?gr=C3=BC=C3=9F_dich?= und =?ISO-8859-1?Q?caf=E9?="},
		{"Title: =?UTF-8?B?broken"},
		{"Title: =?unknown?Q?abc?="},
		{"Tags: =?UTF-8?B?8J+HqfCfh6o=?=,plain"},
		{"Title: ", "Priority: ", "Tags: "},
		{"X-Title: first", "Title: second", "t: third"},
		{"X-Title: ", "t: third"},
		{"Title: first", "Title: second"},
		{"Priority: u=3"},
		{"Priority: u=1, i"},
		{"Priority: u=1, i", "p: 5"},
		{"X-Priority: u=3"},
		{"Content-Type: text/markdown"},
		{"Content-Type: TEXT/Markdown", "Markdown: no"},
		{"Content-Type: application/json"},
		{"Content-Type: application/x-www-form-urlencoded"},
		{"Authorization: Basic d3Jvbmc6d3Jvbmc="},
		{"Authorization: Bearer wrong"},
	} {
		d.same("POST /news", "a=b", headers...)
		d.same("GET /news/send?title=query&p=2", "", headers...)
	}
	for _, query := range []string{
		"Title=upper", "t=a&t=b", "t=&title=+", "t=a+b%2Bc", "t=last&x-title=first", "content_type=text/markdown",
		"content-type=text/markdown", "t==%3FUTF-8%3FB%3FYQ==%3F=", "&&t=a&&", "unknown=1", "m=a%0Ab", "auth=",
		"m=a%00b&t=c%00d&tags=e%00f&click=g%00h&attach=http://i%00j&f=k%00l&icon=http://m%00n",
	} {
		d.same("GET /news/trigger?"+query, "")
	}

	d.differs("triggered", "a;b", "GET /news/send?m=a;b", "")
	d.differs("triggered", "95% full", "GET /news/send?m=95%+full", "")
	d.differs("caf\ufffd", "café", "POST /news", "", "Title: caf\xe9")
	d.differs(`["a","","b"]`, `["a","b"]`, "POST /news", "", "Tags: a, ,b")
	d.differs("40007", "status 200", "POST /news", "", "Priority: i")
	d.differs("\n"+`{"event"`, "text/markdown", "POST /news", "", "Content-Type: text/markdown; charset=utf-8")
	d.same("POST /news", "", "Title: "+strings.Repeat("t", 1024), "Tags: "+strings.Repeat("t", 512))
	d.differs("status 200", "40057", "POST /news", "", "Title: "+strings.Repeat("t", 1025))
	d.differs("status 200", "40058", "POST /news", "", "Tags: "+strings.Repeat("t", 513))
	d.differs("status 200", "40000", "POST /news", "", "Attach: https://example.org", "Filename: "+strings.Repeat("f", 1025))
}

func TestNtfyJSONPublishing(t *testing.T) {
	d := newDuet(t, 62, withUploads)
	for _, fields := range []string{
		`"priority":4`, `"priority":0`, `"priority":6`, `"priority":-1`, `"priority":"high"`, `"priority":4.5`, `"priority":null`,
		`"tags":["a"," b ","c,d"]`, `"tags":[]`, `"tags":[""]`, `"tags":["a","","b"]`, `"tags":"a"`, `"tags":[1]`,
		`"markdown":true`, `"markdown":false`, `"markdown":"yes"`, `"cache":false`, `"firebase":false`, `"delay":30`, `"cache":" no "`,
		`"message":"a\nb\u0000\ud83d\ude00"`, `"message":"  "`, `"message":7`, `"Message":"upper"`, `"unknown":{"a":[]}`,
		`"title":"a\nb"`, `"title":"=?UTF-8?B?YQ==?="`, `"actions":"view, a, b"`, `"actions":[]`,
		`"attach":"https://example.org/a","filename":"b.txt"`, `"delay":"1h","cache":"no"`, `"id":"abcdefghijkl","time":1,"event":"open"`,
		`"message":"` + strings.Repeat("m", 4095) + `"`, `"tags":["=?UTF-8?B?YQ==?=","b"]`,
	} {
		d.same("POST /", `{"topic":"news",`+fields+`}`)
	}
	for _, body := range []string{
		``, ` `, `{}`, `null`, `[]`, `"news"`, `{"topic":"news"`, `topic=news`, `{"topic":"a/b"}`, `{"topic":"a,b"}`, `{"topic":" news"}`,
		`{"topic":"docs"}`, `{"topic":7}`, `{"topic":"news",}`, "\r\n{\r\n\"topic\": \"news\"\r\n}\r\n",
	} {
		d.same("PUT /", body)
	}
	for _, size := range []int{8191, 8192, 8193} {
		d.same("POST /", fmt.Sprintf("%-*s", size, `{"topic":"news"}`))
	}
	d.same("POST /?tags=query", `{"topic":"news","title":"json"}`, "Title: header", "Priority: 5", "Message: header")
	d.same("POST /", `{"topic":"news","cache":"yes","markdown":false}`, "Cache: no", "Markdown: yes")
	d.same("POST /news", `{"topic":"other","message":"only text"}`, "Content-Type: application/json")

	d.differs("40024", "status 200", "POST /", "\ufeff"+`{"topic":"news"}`)
	d.differs("40024", "status 200", "POST /", "\xff\xfe"+strings.Join(strings.Split(`{"topic":"news"}`, ""), "\x00")+"\x00")
	d.differs("50001", `"size":4096`, "POST /", `{"topic":"news","message":"`+strings.Repeat("m", 4096)+`"}`)
	d.differs("50001", `"size":4`, "POST /", `{"topic":"news","message":"text","filename":"a.txt"}`)
	d.differs("status 200", "40024", "POST /", `{"topic":"news"}{"topic":"lost"}`)
	d.same("POST /", `{"topic":"news","title":"a","title":"b"}`)
	d.same("POST /", `{"topic":"news","topic":"other"}`)
}

func TestNtfyActions(t *testing.T) {
	d := newDuet(t, 81)
	for _, actions := range []string{
		`view, Open, https://example.org, clear=true`, `action=view, label=Open, url=https://example.org`,
		`VIEW, Open, url=geo:0, Clear=YES`, `view,Open,u,clear=0`, `view, Open, u, clear=perhaps`, `view, Open, u, clear=`,
		`http, Close, https://example.org, method=put, headers.X-Key=a b, headers.b=2, body={"a": 1}`,
		`http, Get, u, method=GET, body=b`, `http, Head, u, method=head, body=b`, `http, Odd, u, method=brew`, `view, V, u, method=GET, body=b`,
		`broadcast, Snap, extras.cmd=pic, extras.camera=front, intent=org.example.SNAP`, `broadcast, Snap, third`,
		`copy, Code, 123456`, `copy, Code, value=1, clear=1`, `copy, Code`, `copy, Code, url=u`,
		`view, "a, b; c", u`, `view, 'say "hi"', u`, `view, "say \"hi\"", u`, `view, 'it\'s', u`, `view, "back\\slash", u`, `view, "a\\", u`,
		`view, "open, u`, `view, "a" b, u`, `view, it's, u`, `view, " padded ", u`, `view, "", u`, `view, 日本語 😀, u`,
		`view, A, https://example.org/?a=b`, `view, a=b, u`, `view, label = A , url = u`, `label=A, view, u`, `url=u, label=A, action=view`,
		`view, A, u;`, `view, A, u,`, `view, A, u;;`, `;`, `,`, `view, A, u; view, B, u; view, C, u`, `view, A, u; view, B, u; view, C, u;`,
		`view, A, u; view, B, u; view, C, u; view, D, u`, `view`, `view, A`, `view, , u`, `view, A, u, fourth`, `view, A, u, colour=red`,
		`http, A, u, Headers.a=b`, `http, A, u, headers.=b`, `http, A, u, headers.a=`, `view, A, u, id=mine`, `view, A, u, url=again`, `{"action":"view"}`,
		`[`, `[]`, `[] x`, `[1]`,
	} {
		d.same("POST /news", "", "Actions: "+actions)
	}
	const view = `{"action":"view","label":"A","url":"u"}`
	for _, actions := range []string{
		view, view + "," + view + "," + view, view + "," + view + "," + view + "," + view, `{}`,
		`{"action":"HTTP","label":"A","url":"u","method":"put","headers":{"a":"b"},"body":"c","clear":true}`,
		`{"action":"broadcast","label":"A","intent":"i","extras":{"a":"b"}}`, `{"action":"broadcast","label":"A","extras":{"a":1}}`,
		`{"action":"copy","label":"A","value":"v","id":"mine","colour":"red"}`, `{"action":"view","label":" A ","url":" u ","headers":{}}`,
		`{"action":"view","label":"A"}`, `{"action":"view","label":"A","url":"u","clear":"true"}`,
	} {
		d.same("POST /news", "", "Actions: ["+actions+"]")
		d.same("POST /", `{"topic":"news","actions":[`+actions+`]}`)
	}
	d.same("GET /news/json?poll=1", "")
	d.differs("40018", "status 200", "POST /news", "", "Actions: View, Open, https://example.org")
}

func TestNtfyDelays(t *testing.T) {
	d := newDuet(t, 44, withUploads)
	inAnHour := time.Now().Add(time.Hour)
	for _, delay := range []string{
		"15s", "8s", "0", "1", "1.5h", "1d", "3d", "73h", "1 day", "2 hours", "1 hour", "10 min", "5 mins", "20 secs", "90 minutes", "1H",
		"1d2h", "tomorrow", "tomorrow, 10am", "tomorrow 3:30pm", "Tomorrow at 12:00", "in 2 hours", "in 30 minutes", "next year",
		fmt.Sprint(inAnHour.Unix()), fmt.Sprint(inAnHour.UnixMilli()), "1000000000",
	} {
		d.same("POST /later", "", "Delay: "+delay)
	}
	d.refused(40002, "POST /later", "", "Delay: 1h", "Cache: no")
	d.refused(40015, "POST /later", "text", "Delay: 4h", "Filename: a.txt")
	d.same("POST /later", "text", "Delay: 2h", "Filename: a.txt")
	d.differs("status 200", "40004", "POST /elsewhen", "", "Delay: yesterday")
	d.differs("status 200", "40004", "POST /elsewhen", "", "Delay: tomorrow 10am EST")
	d.differs("40005", "40004", "POST /later", "", "Delay: -1h")
	d.differs("status 200", "40059", "POST /later", "", "Delay: 1h", "Timezone: Nowhere/Town")

	now := d.same("POST /plan", "now").alias("id")
	d.same("POST /plan", "second", "In: 2h")
	first := d.same("POST /plan", "first", "In: 1h").alias("id")
	for _, query := range []string{"", "&sched=1", "&scheduled=yes", "&x-scheduled=no", "&sched=1&since=" + now, "&sched=1&id=" + first, "&sched=1&since=latest"} {
		d.same("GET /plan/json?poll=1"+query, "")
	}
}

func TestNtfySequences(t *testing.T) {
	d := newDuet(t, 40)
	id := d.same("POST /job", "started").alias("id")
	for _, line := range []string{
		"POST /job/" + id, "PUT /job/backup", "POST /job/backup?sid=loses", "PUT /job/backup/clear", "PUT /job/backup/read", "DELETE /job/backup",
		"DELETE /job/" + id, "DELETE /job/unknown", "PUT /job/backup/clear?title=ignored&cache=no", "POST /job/json", "PUT /job/publish",
		"POST /job/backup/clear", "DELETE /job", "DELETE /job/backup/clear", "PUT /job/a.b", "PUT /job/" + strings.Repeat("s", 65), "DELETE /docs/a",
		"GET /job/json?poll=1", "GET /job/sse?poll=1", "GET /job/raw?poll=1", "GET /job/json?poll=1&m=text", "GET /job/json?poll=1&since=latest",
	} {
		d.same(line, "text")
	}
	for _, line := range []string{
		"POST /watch/dog?in=1h", "POST /watch/dog?in=2h", "POST /watch/cat?in=3h", "PUT /watch/dog/clear",
		"POST /watch/dog?cache=no", "DELETE /watch/dog", "POST /watch/cat",
	} {
		d.same(line, "")
		d.same("GET /watch/json?poll=1&sched=1", "")
	}
	d.differs("40401", "message_clear", "GET /job/backup/clear", "")
	d.differs("40401", "message_clear", "GET /job/backup/read", "")
	d.differs("40401", "message_delete", "GET /job/backup/delete", "")
}

func TestNtfyBodies(t *testing.T) {
	d := newDuet(t, 69)
	for _, body := range []string{
		"", " \n", "\ttext\r\n", "\ufeffmarked", `a\nb`, "\u2028<&>", "\xff", "caf\xe9",
		strings.Repeat("a", 4095), strings.Repeat("a", 4096), strings.Repeat("é", 2047), strings.Repeat("\xff", 4096),
	} {
		d.same("POST /news", body)
		d.same("POST /news", body, "Message: header")
		d.same("POST /news", body, "Attach: https://example.org/a.png")
		d.same("POST /news?up=1", body)
		d.same("POST /news", body, "Poll-ID: abcdefghijkl")
	}
	d.same("POST /news", strings.Repeat("a", 5000), "Attach: https://example.org/a.png")
	d.same("POST /news", "a\x00b")
	d.refused(40014, "POST /news", "text", "Filename: a.txt")
	d.refused(40401, "GET /file/abcdefghijkl.txt", "")

	d.differs("40011", "status 200", "POST /news", strings.Repeat("€", 2000), "Attach: https://example.org/a.png")
	d.differs(`"ab"`, `"a\u0000b"`, "POST /news?up=1", "a\x00b")
	d.differs("status 200", "41390", "POST /news?up=1", strings.Repeat("a", 4097))
	d.differs("status 200", "status 201", "POST /news", "\xff", "Content-Encoding: aes128gcm", "TTL: 60")
	d.differs("40014", "status 201", "POST /news", "\xff", "TTL: 60")
}

func TestNtfyUploads(t *testing.T) {
	d := newDuet(t, 51, withUploads, "NTFY_ATTACHMENT_FILE_SIZE_LIMIT=10k", "NTFY_VISITOR_ATTACHMENT_TOTAL_SIZE_LIMIT=50k")
	for _, file := range []struct{ name, content string }{
		{"", strings.Repeat("a", 4096)},
		{"", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"},
		{"", "\xff\xd8\xff\xe0\x00\x10JFIF\x00"},
		{"", "\x00\x01\x02\xff"},
		{"report.pdf", "%PDF-1.7\n"},
		{"two words.txt", "text\n"},
		{"grüße.txt", "grüße"},
		{`quo"te.json`, `{"a":1}`},
		{"table.csv", "a,b\n1,2\n3,4\n"},
		{"page.html", "<!DOCTYPE html><html><body>hello</body></html>"},
	} {
		path := "/file/" + d.same("PUT /files", file.content, "Filename: "+file.name).alias("file")
		d.same("GET "+path+".bin", "")
		d.same("GET "+path, "")
	}
	d.same("GET /files/json?poll=1", "")
	upload := d.same("PUT /files", "0123456789", "Filename: digits.txt", "Message: With a text")
	d.differs("status 200", "40401", "GET /file/"+upload.alias("id")+".txt", "")
	d.differs("status 200", "status 206", "GET /file/"+upload.alias("file")+".txt", "", "Range: bytes=2-4")
	d.differs("200 | Access-Control", "200 | Content-Type", "HEAD /file/"+upload.alias("file")+".txt", "")
	d.differs(`"url":""`, "\n"+`{"event"`, "PUT /files?up=1", "text", "Filename: a.txt")
	d.differs("status 429", "status 200", "GET /file/"+d.same("PUT /files?f=empty", "").alias("file"), "")
	d.differs("application/zip", "android.package-archive", "GET /file/"+d.same("PUT /files?f=a.apk", "PK\x03\x04").alias("file"), "")
	drawing := d.same("PUT /files", `<svg xmlns="http://www.w3.org/2000/svg"/>`, "Filename: a.svg")
	d.differs("image/svg+xml", "text/plain", "GET /file/"+drawing.alias("file")+".svg", "")
	d.refused(40401, "GET /file/abcdefghijkl.txt", "")
	d.refused(40401, "GET /file/short.txt", "")
	d.refused(40401, "DELETE /file/"+upload.alias("file")+".txt", "")

	d.refused(41301, "PUT /files", strings.Repeat("a", 10<<10+1))
	for range 4 {
		d.same("PUT /files", strings.Repeat("a", 10<<10))
	}
	d.refused(41301, "PUT /files", strings.Repeat("a", 10<<10))
}
