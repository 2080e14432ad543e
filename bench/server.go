//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	userName  = "push_user"
	password  = "one shared password"
	keepalive = 20 * time.Second
)

// A server is a subject installed with the appliance recipe, in a folder of its own.
type server struct {
	subject
	folder, address string
	secureAddress   string
	databaseURL     string                                          // with -postgres
	trust           *tls.Config                                     // set if phones connect over TLS
	through         func(context.Context, string) (net.Conn, error) // set if phones connect through the tunnel
	authorization   string                                          // what phones send

	process *exec.Cmd
	clients sync.WaitGroup
}

// install returns a running server, or else one that can still be removed.
func install(ctx context.Context, subject subject, parent string) (*server, error) {
	s := &server{subject: subject}
	var err error
	if s.folder, err = os.MkdirTemp(parent, s.name); err != nil {
		return s, err
	}
	if s.address, err = freeAddress(); err != nil {
		return s, err
	}
	s.env = append(slices.Clone(s.env),
		"NTFY_CONFIG_FILE=empty.yml", "NTFY_WEB_ROOT=disable", "NTFY_AUTH_DEFAULT_ACCESS=deny-all",
		"NTFY_KEEPALIVE_INTERVAL="+keepalive.String(),
		"NTFY_BASE_URL=http://"+s.address, "NTFY_LISTEN_HTTP="+s.address, "NTFY_PASSWORD="+password,
		"NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.0/8", "NTFY_GLOBAL_TOPIC_LIMIT=1000000",
		"NTFY_PROFILE_LISTEN_HTTP="+*profileAddr, "NTFY_LOG_LEVEL=error")
	if err := errors.Join(s.chooseStore(), os.WriteFile(filepath.Join(s.folder, "empty.yml"), nil, 0o600)); err != nil {
		return s, err
	}
	if err := s.start(ctx); err != nil || !slices.Contains(withAccounts, s.name) {
		return s, err
	}
	var output []byte
	for _, line := range []string{"user add " + userName, "access * up* write-only", "access " + userName + " up* read-only", "token add " + userName} {
		if output, err = s.command(ctx, strings.Fields(line)...).CombinedOutput(); err != nil {
			return s, fmt.Errorf("%s: %w: %s", line, err, output)
		}
	}
	// Phones use the token, or ntfy would spend most of each workload in bcrypt.
	s.authorization = "Bearer " + string(regexp.MustCompile(`tk_\w+`).Find(output))
	return s, nil
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

func (s *server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env = s.folder, s.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (s *server) start(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command(ctx, "serve")
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && sleep(ctx, 5*time.Millisecond) == nil; {
		if s.get(ctx, "/v1/health", io.Discard) == nil {
			return nil
		}
	}
	output, _ := os.ReadFile(log.Name())
	return fmt.Errorf("the server did not start: %s", output)
}

// kill is kill -9.
func (s *server) kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// restart kills the server and starts it with further variables.
func (s *server) restart(ctx context.Context, env ...string) error {
	s.kill()
	s.env = append(s.env, env...)
	return s.start(ctx)
}

func (s *server) remove() {
	s.kill()
	_ = os.RemoveAll(s.folder)
}

var plainClient = &http.Client{Transport: &http.Transport{}}

// get copies a successful answer's body.
func (s *server) get(ctx context.Context, target string, body io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.address+target, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", s.authorization)
	response, err := plainClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(body, response.Body)
	return err
}

func (s *server) proc(file string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.process.Process.Pid, file))
	return string(text)
}

// cpu returns the time that the server has spent in user and kernel mode.
func (s *server) cpu() time.Duration {
	var user, kernel time.Duration
	if _, afterName, ok := strings.Cut(s.proc("stat"), ") "); ok {
		_, _ = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:13], " "), &user, &kernel)
	}
	return (user + kernel) * 10 * time.Millisecond
}

// resident and peak return KiB.
func (s *server) resident() float64 { return valueAfter(s.proc("status"), "VmRSS:") }
func (s *server) peak() float64     { return valueAfter(s.proc("status"), "VmHWM:") }

// valueAfter returns the number that follows a name at the start of a line, or NaN.
func valueAfter(text, name string) float64 {
	_, rest, _ := strings.Cut(text, "\n"+name)
	for field := range strings.FieldsSeq(rest) {
		if v, err := strconv.ParseFloat(field, 64); err == nil {
			return v
		}
	}
	return math.NaN()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
