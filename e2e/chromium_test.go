package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tacet-push/tacet/internal/must"
)

type chromium struct{ ctx context.Context }

// startChromium starts a headless browser that can reach nothing but 127.0.0.1.
func startChromium(t *testing.T) chromium {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(peerProgram(t, "chromium")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{
		"disable-gpu", "disable-quic", "disable-component-update", "no-proxy-server",
		"disable-component-extensions-with-background-pages", "force-prefers-reduced-motion", "wm-window-animations-disabled",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	// The browser's own toolbars are web pages, which every window would load.
	options = append(options, chromedp.Flag("disable-features",
		"Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"))
	// In any other locale it cannot open a file whose name is not ASCII.
	options = append(options, chromedp.Env("LC_ALL=C.UTF-8"))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, _ := chromedp.NewContext(allocator)
	t.Cleanup(func() { _ = chromedp.Cancel(browser) }) // release kills what is left
	must.Succeed(t, chromedp.Do(browser))
	return chromium{browser}
}

// tabHelpers find things as a person does: by their words, and in the topmost dialog.
const tabHelpers = `{
	const within = () => [...document.querySelectorAll('dialog[open]')].at(-1) ?? document;
	const named = (selector, name, nameOf) => [...within().querySelectorAll(selector)].find(e => e.checkVisibility() && nameOf(e) === name);
	window.control = name => named('button, a', name, e => e.ariaLabel ?? (e.querySelector('span') ?? e).textContent);
	window.box = name => named('.field, .copyable', name, e => e.firstChild.textContent)?.querySelector('input, textarea, select, code')
		?? named('input', name, e => e.ariaLabel ?? e.parentNode.textContent);
	window.texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join('|');
}`

// A tab is one window. An uncaught exception or a breach of the page's policy fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T, browser chromium) tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser.ctx, chromedp.WithNewWindow(true))
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security" && m.Type == "error") {
				t.Errorf("the page reported: %s", m)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-done })
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1100, 800))
	devTools(b, network.Disable, cdp.Empty{}) // nothing reads the events of these two, which are many
	devTools(b, css.Disable, cdp.Empty{})
	b.prepare(tabHelpers)
	return b
}

// devTools sends one command of the protocol to a tab.
func devTools[P, R any](b tab, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Call(ctx, command, params)
	must.Succeed(b.t, err)
	return result
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must.Succeed(b.t, chromedp.Do(ctx, steps...))
}

// prepare runs a script before every later page.
func (b tab) prepare(script string) {
	b.t.Helper()
	devTools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

func (b tab) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// setVisible restores or minimises the window.
func (b tab) setVisible(visible bool) {
	b.t.Helper()
	bounds := browser.Bounds{WindowState: "minimized"}
	if visible {
		bounds.WindowState = "normal"
	}
	window := devTools(b, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	devTools(b, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &bounds})
	b.expect(`!document.hidden`, fmt.Sprint(visible))
}

// until evaluates an expression, across loads of the page, until its text is accepted.
func (b tab) until(expression, wanted string, accept func(string) bool) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var last string
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string](`(async () => String(await (`+expression+`) ?? ''))()`, chromedp.EvalAwaitPromise))
		switch {
		case err == nil && accept(got):
			return got
		case ctx.Err() != nil:
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText`))
			b.t.Fatalf("%s\n is %s, want %s. The page shows:\n%s", expression, last, wanted, shown)
		}
		last = fmt.Sprintf("%q (error: %v)", got, err)
		time.Sleep(pause)
	}
}

// expect waits for an expression to have a value.
func (b tab) expect(expression, want string) {
	b.t.Helper()
	b.until(expression, fmt.Sprintf("%q", want), func(got string) bool { return got == want })
}

// read waits for an expression to have any value.
func (b tab) read(expression string) string {
	b.t.Helper()
	return b.until(expression, "a value", func(got string) bool { return got != "" })
}

func (b tab) see(text string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`document.body.innerText.includes(%q)`, text), "true")
}

// press clicks with the mouse, once nothing covers the element.
func (b tab) press(element string) {
	b.t.Helper()
	var at [2]float64
	must.Succeed(b.t, json.Unmarshal([]byte(b.read(`(e => {
		e.scrollIntoView({block: 'center'});
		const {x, y, width, height} = e.getBoundingClientRect(), at = [x + width / 2, y + height / 2];
		return e.contains(document.elementFromPoint(...at)) ? JSON.stringify(at) : '';
	})(`+element+`)`)), &at))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) click(name string) { b.t.Helper(); b.press(fmt.Sprintf("control(%q)", name)) }

// fill takes labels, each followed by the text to type.
func (b tab) fill(pairs ...string) {
	b.t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		b.expect(fmt.Sprintf(`(e => (e.focus(), e.select(), document.activeElement === e))(box(%q))`, pairs[0]), "true")
		devTools(b, input.InsertText, input.InsertTextParams{Text: pairs[1]})
	}
}

// submit fills a form and presses Enter in its last field.
func (b tab) submit(pairs ...string) {
	b.t.Helper()
	b.fill(pairs...)
	b.do(chromedp.KeyEvent("\r"))
}

func (b tab) expectNoDialog() { b.t.Helper(); b.expect(`texts('dialog')`, "") }
