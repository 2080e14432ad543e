package logging

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"testing"
)

func TestOverridesRaiseAndLowerTheLevel(t *testing.T) {
	var out bytes.Buffer
	log, levels := New(&out, Format{JSON: true, NoDates: true})
	var overrides []Override
	for _, item := range []string{"tag=matrix -> trace", "noisy->error"} {
		o, err := ParseOverride(item)
		if err != nil {
			t.Fatal(err)
		}
		overrides = append(overrides, o)
	}
	levels.Set(slog.LevelInfo, overrides)

	log.Debug("below the level", "tag", "http")
	log.With("tag", "matrix").Log(t.Context(), LevelTrace, "lowered")
	log.Warn("raised", "noisy", 1)
	log.Info("plain")

	want := `{"level":"TRACE","message":"lowered","tag":"matrix"}` + "\n" + `{"level":"INFO","message":"plain"}` + "\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestErrorsLoseAddressesAndURLs(t *testing.T) {
	var out bytes.Buffer
	log, _ := New(&out, Format{NoDates: true})
	cause := &net.OpError{Op: "read", Net: "tcp", Addr: &net.TCPAddr{IP: net.IPv4(127, 9, 9, 9)}, Err: errors.New("reset")}
	log.Info("failed", "error", fmt.Errorf("sending: %w", &url.Error{Op: "Post", URL: "https://example.org/secret", Err: cause}))
	if want := `level=INFO msg=failed error="sending: Post: read: reset"` + "\n"; out.String() != want {
		t.Errorf("got %swant %s", &out, want)
	}
}
