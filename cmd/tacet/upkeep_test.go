package main

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestClockJumpIsReported(t *testing.T) {
	for jump, want := range map[time.Duration]string{time.Hour: "jumped forward", -time.Hour: "jumped back", time.Second: "", -time.Second: ""} {
		var out strings.Builder
		warnOfClockJump(slog.New(slog.NewTextHandler(&out, nil)), 5*time.Minute+jump, 5*time.Minute)
		if got := out.String(); !strings.Contains(got, want) || strings.Contains(got, "by=1h0m0s") != (want != "") || want == "" && got != "" {
			t.Errorf("a jump of %s gave %q", jump, got)
		}
	}
}
