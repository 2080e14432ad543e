package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

// A firefox is a headless Firefox with one tab, driven over WebDriver BiDi.
type firefox struct {
	*process
	socket *websocket.Conn
	tab    string
}

// firefoxPrefs keep the browser from every host that has a name, and from work that no test needs.
var firefoxPrefs = map[string]any{
	"network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5,
	"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false,
	"dom.ipc.processPrelaunch.enabled": false, "fission.autostart": false,
}

var firefoxAddress = regexp.MustCompile(`WebDriver BiDi listening on (ws://\S+)\n`)

// startFirefox starts a browser with these prefs, whose profile is in home. One that is
// started in the same home after quit has all that the earlier one kept.
func startFirefox(t *testing.T, home *sandbox, prefs map[string]any) *firefox {
	t.Helper()
	program, profile := peerProgram(t, "firefox-esr"), home.path("firefox")
	all := maps.Clone(firefoxPrefs)
	maps.Copy(all, prefs)
	var script []byte
	for name, value := range all {
		encoded, err := json.Marshal(value)
		must.Succeed(t, err)
		script = fmt.Appendf(script, "user_pref(%q, %s);\n", name, encoded)
	}
	must.Succeed(t, os.MkdirAll(profile, 0o700))
	must.Succeed(t, os.WriteFile(filepath.Join(profile, "user.js"), script, 0o600))

	f := &firefox{process: launch(t, home.command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"))}
	f.await("its remote control", func() bool { return firefoxAddress.MatchString(f.output()) })
	socket, response, err := websocket.DefaultDialer.Dial(firefoxAddress.FindStringSubmatch(f.output())[1]+"/session", nil)
	must.Succeed(t, err)
	must.Succeed(t, response.Body.Close())
	f.socket = socket
	t.Cleanup(f.quit)

	var tree struct{ Contexts []struct{ Context string } }
	must.Succeed(t, f.call("session.new", map[string]any{"capabilities": struct{}{}}, nil))
	must.Succeed(t, f.call("browsingContext.getTree", struct{}{}, &tree))
	f.tab = tree.Contexts[0].Context
	return f
}

// call sends one command, and decodes its result unless that is nil. No events are subscribed to.
func (f *firefox) call(method string, params, result any) error {
	if err := f.socket.WriteJSON(map[string]any{"id": 1, "method": method, "params": params}); err != nil {
		return err
	}
	answer := struct {
		Error, Message string
		Result         any
	}{Result: result}
	_ = f.socket.SetReadDeadline(time.Now().Add(patience)) // the read reports a closed socket
	if err := f.socket.ReadJSON(&answer); err != nil {
		return err
	}
	if answer.Error != "" {
		return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
	}
	return nil
}

// quit lets the browser write its profile and end.
func (f *firefox) quit() {
	f.t.Helper()
	_ = f.call("browser.close", struct{}{}, nil) // it may have ended already
	_ = f.socket.Close()
	f.wait()
}

func (f *firefox) open(url string) {
	f.t.Helper()
	must.Succeed(f.t, f.call("browsingContext.navigate", map[string]any{"context": f.tab, "url": url, "wait": "complete"}, nil))
}

// evaluate returns the value of an expression as text, or else why it has none. It awaits a promise.
func (f *firefox) evaluate(expression string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", map[string]any{
		"expression": `(async () => String(await (` + expression + `) ?? ''))()`, "target": map[string]any{"context": f.tab},
		"awaitPromise": true, "userActivation": true,
	}, &outcome)
	if err == nil && outcome.ExceptionDetails != nil {
		err = fmt.Errorf("the page threw %s", outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}

// expect waits for an expression to have a value.
func (f *firefox) expect(expression, want string) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got, err := f.evaluate(expression)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("%s\n is %q (error: %v), want %q", expression, got, err, want)
		}
	}
}
