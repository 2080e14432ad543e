package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// markdownFuzz is the first of some seeded texts that makes anything but harmless nodes.
const markdownFuzz = `import('/static/inbox/markdown.js').then(({markdown}) => {
	const pieces = ['*', '**', '_', '~~', '~~~', '\x60', '[', '![', '](', ')', '(', '<', '>', '\\', '\n', '\r', '\n> ', '\n- ', '\n1. ', '\n# ', '  ',
		'a', 'http://127.0.0.1/', 'JavaScript:a', '<b>', '\u2028'];
	let seed = 1;
	const piece = () => pieces[(seed = seed * 48271 % 2147483647) % pieces.length];
	const harmless = 'p, h3, hr, pre, code, em, strong, del, ul, ol, li, blockquote, a[href^="http:"], button, button *';
	return [...pieces.map(p => p.repeat(1000)), ...Array.from({length: 500}, () => Array.from({length: 30}, piece).join(''))].find(text => {
		const parent = document.createElement('div');
		parent.append(...markdown(text));
		return parent.querySelector(':not(' + harmless + ')');
	});
})`

func testInboxMarkup(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.start()
	picture := in.request(http.MethodGet, "/static/inbox/icon.png", "")
	var requests atomic.Int64
	var last atomic.Value
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		last.Store(fmt.Sprint(r.Method, " ", r.URL.Path, " referrer=", r.Referer(), " login=", r.Header.Get("Authorization")))
		requests.Add(1)
		_, _ = w.Write(picture)
	}))
	t.Cleanup(other.Close)
	expectRequest := func(n int64, want string) {
		t.Helper()
		if requests.Load() != n || last.Load() != want+" referrer= login=" {
			t.Errorf("request %d to the other host was %v, want %d to be %s", requests.Load(), last.Load(), n, want)
		}
	}

	markup := `<img src=` + other.URL + `/x onerror=window.ran=1><script>window.ran=1</script>`
	quoted, _ := json.Marshal(markup)
	fill := strings.NewReplacer("MARKUP", string(quoted), "INNER", markup, "OTHER", other.URL).Replace
	in.post("/", fill(`{"topic":"news","title":MARKUP,"message":MARKUP,"tags":[MARKUP,"constructor"],"click":"javascript:window.ran=1",
		"icon":"OTHER/icon.png","attach":"OTHER/photo.png?\"><b>","filename":MARKUP,"actions":[
		{"action":"view","label":MARKUP,"url":"javascript:window.ran=1"},{"action":"copy","label":MARKUP,"value":MARKUP},
		{"action":"http","label":"Open the door","url":"OTHER/door","body":MARKUP}]}`))
	b := newTab(t, browser)
	b.open(in.baseURL + "/news")
	// Once each as title, text, tag and file name, and on two buttons.
	b.expect(fmt.Sprintf(`texts('.card').split(%s).length - 1`, quoted), "6")
	b.see("constructor")

	in.post("/", fill(`{"topic":"news","markdown":true,"message":"# Head\n**bold *both*** a_b_c `+"`<i>`"+` INNER\n\n`+
		`- [good](OTHER/a_(b))\n  1. nested\n- [bad](javascript:window.ran=1) [data](data:text/html,x)\n\n> ![chart](OTHER/chart.png)\n\n~~~\n**<b>**\n~~~"}`))
	const first = `document.querySelector('.card .text')`
	b.expect(`[...`+first+`.querySelectorAll(':not(button *, .emoji)')].map(e => e.localName).join(' ')`,
		"h3 p strong em code a ul li p a ol li p li p blockquote p button pre")
	b.expect(`control('good').href + ' ' + texts('.text pre')`, other.URL+"/a_(b) **<b>**")
	b.see("[bad](javascript:window.ran=1)")
	b.expect(`document.querySelectorAll('.card :is(img, script, b, i, iframe, a:not([href^="http://"]))').length + ' ' + window.ran`, "0 undefined")
	b.expect(markdownFuzz, "")
	if requests.Load() != 0 {
		t.Errorf("the other host got %v before any click", last.Load())
	}

	b.click("Load chart")
	b.expect(`document.querySelector('iframe:not([hidden])').offsetHeight`, "320")
	expectRequest(1, "GET /chart.png")
	b.click("Open the door")
	b.see("got the request, but hides its answer")
	expectRequest(2, "POST /door")
	b.click("Enlarge chart")
	b.expect(`document.querySelector('dialog iframe').offsetHeight > 600`, "true")
	b.click("Close")

	b.read(`delete Navigator.prototype.clipboard`) // as without HTTPS
	b.press(`[...document.querySelectorAll('.line button:enabled')].find(e => e.textContent.startsWith('<img'))`)
	b.expect(`box('Text').textContent`, markup)

	in.post("/news", "[http://a.example](http://b.example) http://c.example/a_(b) (http://d.example/a).", "Markdown: yes")
	b.expect(`[...`+first+`.querySelectorAll('a')].join(' ')`, "http://b.example/ http://c.example/a_(b) http://d.example/a")
}
