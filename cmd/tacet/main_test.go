package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tacet-push/tacet/internal/sys/unixsocket"
)

const (
	// secretHash is the hash of "secret". Scripts use it because bcrypt is slow.
	secretHash = "$2a$10$w0vsittr7DRWpP7SAd.r3ub76hWrA2AknAlXIjaNLd8Sf3Lzuc1nq"
	// httpSocket is the listen-unix of every script that starts a server.
	httpSocket = "http.sock"
	patience   = 30 * time.Second
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tacet": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HASH", secretHash)
			env.Setenv("TZ", "UTC")
			env.Setenv("NTFY_CONFIG_FILE", "server.yml") // never the machine's own
			env.Setenv("GORACE", "atexit_sleep_ms=0")    // or each command idles for a second
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await, "get": get, "capture": capture},
	})
}

// await waits until the server listens.
func await(ts *testscript.TestScript, _ bool, _ []string) {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		conn, err := unixsocket.Dial(context.Background(), ts.MkAbs(httpSocket))
		if err == nil {
			ts.Check(conn.Close())
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the server did not start: %v", err)
		}
	}
}

// get PATH [USER:PASSWORD | :TOKEN] prints the server's status and answer.
func get(ts *testscript.TestScript, _ bool, args []string) {
	request, err := http.NewRequest(http.MethodGet, "http://tacet"+args[0], nil)
	ts.Check(err)
	if len(args) > 1 {
		request.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(args[1])))
	}
	client := http.Client{Timeout: patience, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return unixsocket.Dial(ctx, ts.MkAbs(httpSocket))
		},
	}}
	response, err := client.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), response.StatusCode, cmp.Or(strings.TrimSpace(string(body)), "(empty)"))
}

// capture VARIABLE PATTERN FILE keeps the first match in a file, or in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindString(ts.ReadFile(args[2]))
	if match == "" {
		ts.Fatalf("%s has no match for %s", args[2], args[1])
	}
	ts.Setenv(args[0], match)
}
