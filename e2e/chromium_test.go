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
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tacet-push/tacet/internal/must"
)

type chromium struct{ ctx context.Context }

// startChromium starts a headless browser that can reach nothing but 127.0.0.1.
func startChromium(t *testing.T, more ...chromedp.ExecAllocatorOption) chromium {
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
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(release)
	browser, _ := chromedp.NewContext(allocator)
	t.Cleanup(func() { _ = chromedp.Cancel(browser) }) // release kills what is left
	must.Succeed(t, chromedp.Do(browser))
	return chromium{browser}
}

// apart returns a browser that shares no storage with this one, but its process.
func (c chromium) apart(t *testing.T) chromium {
	t.Helper()
	ctx, cancel := chromedp.NewContext(c.ctx, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	t.Cleanup(cancel)
	must.Succeed(t, chromedp.Do(ctx))
	return chromium{ctx}
}

// tabHelpers find things as a person does: by their words, and in the topmost dialog.
const tabHelpers = `{
	const within = () => [...document.querySelectorAll('dialog[open]')].at(-1) ?? document;
	const named = (selector, name, nameOf) => [...within().querySelectorAll(selector)].find(e => e.checkVisibility() && nameOf(e) === name);
	window.control = name => named('button, a', name, e => e.ariaLabel ?? (e.querySelector('span') ?? e).textContent);
	window.box = name => named('.field, .copyable', name, e => e.firstChild.textContent)?.querySelector('input, textarea, select, code')
		?? named('input', name, e => e.ariaLabel ?? e.parentNode.textContent);
	addEventListener('click', ({x, y}) => window.lastPress = {x, y, time: performance.now()}, true);
	window.texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join('|');
}`

// A tab is one window. An uncaught exception or a breach of the page's policy fails its test.
type tab struct {
	t     *testing.T
	ctx   context.Context
	touch bool // it is pressed by a finger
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
	b := tab{t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1100, 800))
	devTools(b, network.Disable, cdp.Empty{}) // nothing reads the events of these two, which are many
	devTools(b, css.Disable, cdp.Empty{})
	b.prepare(tabHelpers)
	return b
}

// newPhoneTab is as narrow as a phone, and has a touch screen.
func newPhoneTab(t *testing.T, browser chromium) tab {
	t.Helper()
	b := newTab(t, browser)
	b.touch = true
	devTools(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 800, DeviceScaleFactor: 1, Mobile: true})
	devTools(b, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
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

// locate returns the middle of an element, once nothing covers it and a tap there would not be the second of a double tap.
func (b tab) locate(element string) (x, y float64) {
	b.t.Helper()
	var at [2]float64
	must.Succeed(b.t, json.Unmarshal([]byte(b.read(`(e => {
		e.scrollIntoView({block: 'center'});
		const {x, y, width, height} = e.getBoundingClientRect(), at = [x + width / 2, y + height / 2], last = window.lastPress;
		if (navigator.maxTouchPoints && last && performance.now() - last.time < 450 && Math.hypot(at[0] - last.x, at[1] - last.y) < 40) return '';
		return e.contains(document.elementFromPoint(...at)) ? JSON.stringify(at) : '';
	})(`+element+`)`)), &at))
	return at[0], at[1]
}

func (b tab) press(element string) { b.t.Helper(); b.pressAt(b.locate(element)) }

func (b tab) pressAt(x, y float64) {
	b.t.Helper()
	if b.touch {
		b.tapAt(x, y, time.Now())
	} else {
		b.do(chromedp.MouseClickXY(x, y))
	}
}

func (b tab) tapAt(x, y float64, when time.Time) {
	b.t.Helper()
	at := input.TimeSinceEpoch(float64(when.UnixMicro()) / 1e6)
	devTools(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}, Timestamp: at})
	devTools(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}, Timestamp: at})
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

// choose picks an option of a list by its text.
func (b tab) choose(label, option string) {
	b.t.Helper()
	b.read(fmt.Sprintf(`(e => (e.value = [...e.options].find(o => o.text === %q).value, e.dispatchEvent(new Event('change', {bubbles: true}))))(box(%q))`, option, label))
}

// submit fills a form and presses Enter in its last field.
func (b tab) submit(pairs ...string) {
	b.t.Helper()
	b.fill(pairs...)
	b.do(chromedp.KeyEvent("\r"))
}

func (b tab) expectNoDialog() { b.t.Helper(); b.expect(`texts('dialog')`, "") }

// virtualTime lets skip move a page's clock forward, and run the timers that are then due.
const virtualTime = `{
	const [now, set, clear, repeat] = [Date.now, setTimeout, clearTimeout, setInterval], timers = new Map(), repeated = [];
	let skipped = 0;
	Date.now = () => now() + skipped;
	window.clearTimeout = id => (timers.delete(id), clear(id));
	window.setTimeout = (act, wait = 0) => {
		const run = () => (clearTimeout(id), act()), id = set(run, wait);
		return timers.set(id, {run, due: Date.now() + wait}), id;
	};
	window.setInterval = (act, wait) => (repeated.push(act), repeat(act, wait));
	window.skip = milliseconds => {
		skipped += milliseconds;
		for (const [id, {run, due}] of [...timers]) if (due <= Date.now() && timers.has(id)) run();
		repeated.forEach(act => act());
		return true;
	};
}`

// skip needs a tab that was prepared with virtualTime.
func (b tab) skip(d time.Duration) { b.t.Helper(); b.read(fmt.Sprintf("skip(%d)", d.Milliseconds())) }
