package daemon

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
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

func TestNoJobWaitsForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &Daemon{settings: &config.Config{ManagerInterval: time.Minute}, log: slog.New(slog.DiscardHandler)}
		var runs atomic.Int64
		d.startJobs(t.Context(), []job{
			{name: "hangs", do: func(ctx context.Context, _ time.Time) error { <-ctx.Done(); return nil }},
			{name: "counts", do: func(context.Context, time.Time) error { runs.Add(1); return nil }},
		})
		time.Sleep(3*time.Minute + time.Second)
		if err := d.Close(); err != nil || runs.Load() != 3 {
			t.Errorf("the job ran %d times in 3 intervals: %v", runs.Load(), err)
		}
	})
}
