//go:build linux

package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/smtp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/mail"
	api "github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/storage"
)

const (
	growthURL   = "https://push.example.org"
	growthHash  = "$2a$10$....................................................."
	growthSpell = 100 * time.Millisecond
	mostGrowth  = 20 // linear is 10 and quadratic 100; caches and sorting add a little
)

// Each input is prepared at a size, and returns the work that is measured.
var growthInputs = []struct {
	name    string
	usual   int
	prepare func(b *testing.B, n int) (work func())
}{
	{"matrix-body-bytes", 20_000, func(b *testing.B, n int) func() {
		return newSubject(b, "").notify(`"content":{`+numbered(n/20, `"k%07d":"a text"`, ",")+`}`, 1)
	}},
	{"matrix-devices", 10, func(b *testing.B, n int) func() { return newSubject(b, "").notify(`"room_id":"!r"`, n) }},
	{"matrix-devices-and-long-fields", 10, func(b *testing.B, n int) func() {
		digits := strings.Repeat("1", 2000*n)
		return newSubject(b, "").notify(`"event_id":"$`+digits+`","counts":{"unread":0.`+digits+`}`, n)
	}},
	{"topics-in-a-subscription", 15, func(b *testing.B, n int) func() {
		return newSubject(b, "").request("GET", "/"+numbered(n, "up%012d", ",")+"/json?poll=1", "")
	}},
	{"tags", 10, func(b *testing.B, n int) func() {
		return newSubject(b, "").request("POST", "/a?tags="+numbered(n, "t%d", ","), "text")
	}},
	{"tags-in-a-filter", 10, func(b *testing.B, n int) func() {
		s, tags := newSubject(b, ""), numbered(n, "t%d", ",")
		repeat(100, s.request("POST", "/a?tags="+tags, "text"))
		return s.request("GET", "/a/json?poll=1&tags="+tags, "")
	}},
	{"headers-of-actions", 30, func(b *testing.B, n int) func() {
		return newSubject(b, "").request("POST", "/a?actions=http,Go,https://example.org,"+numbered(n, "headers.h%d=v", ","), "text")
	}},
	{"template-data-items", 300, func(b *testing.B, n int) func() {
		return newSubject(b, "").request("POST", "/a?template=yes&message={{range+.}}{{if+eq+.name+`n1`}}found{{end}}{{end}}", "["+numbered(n, `{"name":"n%d"}`, ",")+"]")
	}},
	{"replayed-messages", 1000, func(b *testing.B, n int) func() {
		s := newSubject(b, "")
		repeat(n, s.request("POST", "/a", "text"))
		return s.request("GET", "/a/json?poll=1", "")
	}},
	{"mail-bytes", 50_000, func(b *testing.B, n int) func() {
		return sendMail(b, "Content-Type: text/html\r\n\r\n"+strings.Repeat("<p>a &amp; b</p>\r\n", n/18))
	}},
	{"mail-parts", 100, func(b *testing.B, n int) func() {
		return sendMail(b, "Content-Type: multipart/mixed; boundary=b\r\n\r\n"+strings.Repeat("--b\r\nContent-Type: image/png\r\n\r\nx\r\n", n)+"--b\r\n\r\ntext\r\n--b--\r\n")
	}},
	{"rules-at-a-check", 1000, func(b *testing.B, n int) func() {
		return newSubject(b, declaredRules(n)).request("GET", "/a/auth", "")
	}},
	{"users-at-a-check", 1000, func(b *testing.B, n int) func() {
		return newSubject(b, declaredUsers(n)).request("GET", "/a/auth", "")
	}},
	{"users-at-a-change", 1000, func(b *testing.B, n int) func() {
		s := newSubject(b, declaredUsers(n))
		return func() { succeed(b, s.access.SetRule("user0", "a", acl.Read)) }
	}},
	{"declared-users", 1000, func(b *testing.B, n int) func() { return declare(b, declaredUsers(n)) }},
	{"declared-rules", 1000, func(b *testing.B, n int) func() { return declare(b, declaredRules(n)) }},
}

// BenchmarkGrowth reports how many times the processor time and the allocated bytes
// grow when an input grows tenfold. Run it with -benchtime 1x.
func BenchmarkGrowth(b *testing.B) {
	for _, input := range growthInputs {
		b.Run(fmt.Sprint(input.name, "=", input.usual), func(b *testing.B) {
			usualTime, usualBytes := costOf(input.prepare(b, input.usual))
			largeTime, largeBytes := costOf(input.prepare(b, 10*input.usual))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(largeTime/usualTime, "times-cpu")
			b.ReportMetric(largeBytes/usualBytes, "times-bytes")
			if largeTime > mostGrowth*usualTime || largeBytes > mostGrowth*usualBytes {
				b.Errorf("ten times the input took %.0f times the processor time and %.0f times the bytes", largeTime/usualTime, largeBytes/usualBytes)
			}
		})
	}
}

// costOf returns what one run takes, in the best of a few spells.
func costOf(work func()) (seconds, bytes float64) {
	work()
	for spell := range 5 {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start, runs := processorTime(), 0.0
		for ; processorTime()-start < growthSpell; runs++ {
			work()
		}
		if each := (processorTime() - start).Seconds() / runs; spell == 0 || each < seconds {
			runtime.ReadMemStats(&after)
			seconds, bytes = each, float64(after.TotalAlloc-before.TotalAlloc)/runs
		}
	}
	return seconds, bytes
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func numbered(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

func repeat(n int, work func()) {
	for range n {
		work()
	}
}

func succeed(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// declaredUsers gives each user a rule and a token.
func declaredUsers(n int) string {
	return "auth-users:\n" + numbered(n, "- user%d:"+growthHash+":user\n", "") +
		"auth-access:\n" + numbered(n, "- user%d:news:read-only\n", "") +
		"auth-tokens:\n" + numbered(n, "- user%[1]d:tk_%029[1]d\n", "")
}

func declaredRules(n int) string {
	return "auth-access:\n" + numbered(n, "- everyone:topic%d*:read-only\n", "")
}

// declare does what a start does with server.yml.
func declare(b *testing.B, settings string) func() {
	s := newSubject(b, settings)
	return func() { succeed(b, s.access.Reconcile(&s.load().Auth.Declared)) }
}

// A growthSubject is a server in this process, with its messages in memory.
type growthSubject struct {
	b       *testing.B
	file    string
	access  *acl.Manager
	handler http.Handler
}

func newSubject(b *testing.B, settings string) *growthSubject {
	folder, key, log := b.TempDir(), storage.NewKey(), slog.New(slog.DiscardHandler)
	s := &growthSubject{b: b, file: filepath.Join(folder, "server.yml")}
	settings += "base-url: " + growthURL + "\nvisitor-request-limit-exempt-hosts: 192.0.2.1\nauth-file: " + filepath.Join(folder, "auth.db")
	succeed(b, os.WriteFile(s.file, []byte(settings), 0o600))
	c := s.load()
	accounts, err := storage.OpenAccounts(c.Auth.File, key)
	succeed(b, err)
	s.access, err = acl.NewManager(accounts, c.Auth.DefaultAccess)
	succeed(b, err)
	succeed(b, s.access.Reconcile(&c.Auth.Declared))
	messages, err := storage.OpenMessages("", key, c.CacheSizeLimit, log)
	succeed(b, err)
	order := broker.New(messages)
	handler := api.New(api.Parts{Config: c, Broker: order, Access: s.access, Metrics: metrics.New(), Log: log})
	var running sync.WaitGroup
	running.Go(func() { order.Run(b.Context()) })
	b.Cleanup(func() {
		handler.Close()
		running.Wait()
		succeed(b, messages.Close())
		succeed(b, accounts.Close())
	})
	s.handler = handler
	return s
}

func (s *growthSubject) load() (c *config.Config) {
	cmd := &cli.Command{Flags: config.Flags(), HideHelp: true, Action: func(_ context.Context, cmd *cli.Command) (err error) {
		c, err = config.Load(cmd)
		return err
	}}
	succeed(s.b, cmd.Run(s.b.Context(), []string{"tacet", "--config=" + s.file}))
	return c
}

func (s *growthSubject) request(method, target, body string) func() {
	return func() {
		answer := httptest.NewRecorder()
		if s.handler.ServeHTTP(answer, httptest.NewRequest(method, target, strings.NewReader(body))); answer.Code != http.StatusOK {
			s.b.Fatalf("status %d: %s", answer.Code, answer.Body)
		}
	}
}

func (s *growthSubject) notify(fields string, devices int) func() {
	return s.request("POST", "/_matrix/push/v1/notify", `{"notification":{`+fields+`,"devices":[`+numbered(devices, `{"pushkey":"`+growthURL+`/up%d"}`, ",")+`]}}`)
}

func sendMail(b *testing.B, letter string) func() {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(b, err)
	receiver := &mail.Receiver{
		Domain: "example.org", Received: metrics.New().MailReceived, Log: slog.New(slog.DiscardHandler),
		Admit: func(context.Context, mail.Envelope) (mail.Publish, error) {
			return func(context.Context, string, string) error { return nil }, nil
		},
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = receiver.Serve(b.Context(), l) })
	b.Cleanup(serving.Wait)
	return func() {
		succeed(b, smtp.SendMail(l.Addr().String(), nil, "a@example.org", []string{"a@example.org"}, []byte(letter)))
	}
}
