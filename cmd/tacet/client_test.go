package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestLocalHost(t *testing.T) {
	for settings, want := range map[string]string{
		"": "http://127.0.0.1",
		"listen-http: ':8080'\nbase-url: https://push.example.org": "http://127.0.0.1:8080",
		"listen-http: '[::]:81'":                                   "http://127.0.0.1:81",
		"listen-http: 10.0.0.1:81":                                 "http://10.0.0.1:81",
		"not settings":                                             "http://127.0.0.1:2586",
	} {
		path := filepath.Join(t.TempDir(), "server.yml")
		t.Setenv("TACET_CONFIG_FILE", path)
		writeErr := os.WriteFile(path, []byte(settings), 0o600)
		host, err := localHost(newRoot())
		if err := errors.Join(writeErr, err); err != nil || host.String() != want {
			t.Errorf("%q gave %s and %v, want %s", settings, host, err, want)
		}
	}
}

func TestWaitForProcess(t *testing.T) {
	child := exec.Command("cat")
	input, pipeErr := child.StdinPipe()
	if err := errors.Join(pipeErr, child.Start()); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		time.AfterFunc(900*time.Millisecond, func() { _, _ = input.Close(), child.Wait() })
		got, err := waitForProcess(t.Context(), child.Process.Pid)
		if want := fmt.Sprintf("Process with PID %d exited after 1s", child.Process.Pid); got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	})
}
