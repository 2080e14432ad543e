package config

import (
	"io/fs"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

func checkGrammar[T comparable](t *testing.T, parse func(string) (T, error), valid map[string]T, invalid ...string) {
	t.Helper()
	for text, want := range valid {
		if got, err := parse(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range invalid {
		if got, err := parse(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}

func TestParseDuration(t *testing.T) {
	checkGrammar(t, lenient.Duration, map[string]time.Duration{
		"0": 0, "500ms": 500 * time.Millisecond, "1h30m": 90 * time.Minute, "1.5h": 90 * time.Minute,
		"3d": 72 * time.Hour, "1 day": 24 * time.Hour, "2 hours": 2 * time.Hour,
		"10mins": 10 * time.Minute, "1 minute": time.Minute, "5 secs": 5 * time.Second,
	}, "", "45", "1d12h", "1w", "1M", "1,5h", "-1h", "106752d", "99999999999999999999s")
}

func TestParseSize(t *testing.T) {
	checkGrammar(t, parseSize, map[string]int64{
		"4096": 4096, "100B": 100, "4k": 4096, "15M": 15 << 20, "15 MB": 15 << 20, "2GiB": 2 << 30, "1T": 1 << 40,
	}, "", "0", "1.5G", "1,024", "-1", "M", "4iB", "8388608T")
}

func TestParseCount(t *testing.T) {
	checkGrammar(t, parseCount, map[string]int{"0": 0, "060": 60, "15_000": 15000},
		"", "-1", "15,000", "15.000", "1e3", "99999999999999999999")
}

func TestParseFileMode(t *testing.T) {
	checkGrammar(t, parseFileMode, map[string]fs.FileMode{
		"0700": 0o700, "0o700": 0o700, "448": 0o700, "700": 0o700, "432": 0o660, "660": 0o660, "777": 0o777,
	}, "0800", "999", "01777", "-1", "rwx")
}

func TestParseListenAddress(t *testing.T) {
	checkGrammar(t, parseListenAddress, map[string]string{
		"-": "", ":80": ":80", ":http": ":http", "127.0.0.1:0": "127.0.0.1:0", "[::]:80": "[::]:80", "localhost:80": "localhost:80",
	}, "80", "127.0.0.1", "127.0.0.1:", "127.0.0:80", ":65536", "::1:80", "*:80", "http://localhost:80", "localhost:80/")
}
