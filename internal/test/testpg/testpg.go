// Package testpg runs a throw-away PostgreSQL server on loopback, for the tests
// and the benchmark.
package testpg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/internal/test/programs"
)

// Password is that of the server's one user.
const Password = "pgSecretMarker"

const (
	nobody = 65534
	oldest = 15 // the first version whose CREATE DATABASE takes a strategy
)

// A Server has a folder and a port of its own.
type Server struct {
	folder, programs string
	host, port       string
	options          []string
	process          *exec.Cmd
	databases        atomic.Int64
}

// Find returns the server's program, if it is new enough. It runs that only once.
var Find = sync.OnceValues(func() (string, error) {
	path, err := programs.Find("postgres")
	if err == nil && majorVersion(path) < oldest {
		err = fmt.Errorf("%s is not PostgreSQL %d or later", path, oldest)
	}
	return path, err
})

// majorVersion is 0 for a program that does not tell it.
func majorVersion(postgres string) (major int) {
	output, _ := exec.Command(postgres, "--version").Output()
	_, _ = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	return major
}

// New starts a server in a new folder inside parent, with settings of the form
// name=value. An empty parent is the temporary folder. The server must be closed.
func New(postgres, parent, address string, settings ...string) (*Server, error) {
	return start(parent, address, settings, func(s *Server) error { return s.install(postgres) })
}

func start(parent, address string, settings []string, makeData func(*Server) error) (_ *Server, err error) {
	s := &Server{}
	if s.host, s.port, err = net.SplitHostPort(address); err != nil {
		return nil, err
	}
	for _, setting := range append(settings, "listen_addresses="+s.host, "port="+s.port, "unix_socket_directories=") {
		s.options = append(s.options, "-c", setting)
	}
	if s.folder, err = os.MkdirTemp(parent, "tacet-pg"); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		err = os.Chown(s.folder, nobody, nobody) // PostgreSQL refuses to run as root
	}
	if err == nil {
		err = makeData(s)
	}
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) install(postgres string) (err error) {
	if postgres, err = filepath.EvalSymlinks(postgres); err != nil {
		return err
	}
	s.programs = filepath.Dir(postgres)
	passwordFile := filepath.Join(s.folder, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil {
		return err
	}
	args := []string{"--pgdata=data", "--username=tacet", "--pwfile=" + passwordFile, "--auth=scram-sha-256", "--no-sync", "--no-locale", "--encoding=UTF8"}
	if majorVersion(postgres) >= 16 {
		args = append(args, "--set=scram_iterations=1") // for quicker logins
	}
	return s.Run("initdb", args...)
}

// Run runs one of PostgreSQL's programs in the server's folder.
func (s *Server) Run(program string, args ...string) error {
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), args...)
	cmd.Dir, cmd.Env = s.folder, []string{"PATH=" + os.Getenv("PATH")}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start starts the server again, and waits until it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command("postgres", append([]string{"-D", "data"}, s.options...)...)
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err = Exec(s.url("postgres"), "SELECT"); err == nil {
			return nil
		}
	}
	output, _ := os.ReadFile(log.Name())
	return errors.Join(err, fmt.Errorf("PostgreSQL did not start: %s", output))
}

// Crash stops the server at once, so that its next start has to recover.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Standby returns a copy of the server that is in recovery and gets no later commit. It must be closed.
func (s *Server) Standby(address string) (*Server, error) {
	return start("", address, Quick, func(standby *Server) error {
		standby.programs = s.programs
		if err := standby.Run("pg_basebackup", "--dbname="+s.url("postgres"), "--pgdata=data", "--checkpoint=fast", "--no-sync", "--no-manifest"); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(standby.folder, "data", "standby.signal"), nil, 0o644)
	})
}

// Promote makes a standby take writes.
func (s *Server) Promote() error { return Exec(s.url("postgres"), "SELECT pg_promote()") }

// Address returns the server's host and port.
func (s *Server) Address() string { return net.JoinHostPort(s.host, s.port) }

// Close stops the server, and removes its folder.
func (s *Server) Close() {
	s.Crash()
	_ = os.RemoveAll(s.folder)
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase() (string, error) {
	name := fmt.Sprint("db", s.databases.Add(1))
	return s.url(name), Exec(s.url("postgres"), "CREATE DATABASE "+name+" STRATEGY file_copy")
}

func (s *Server) url(database string) string {
	return "postgres://tacet:" + Password + "@" + s.Address() + "/" + database + "?sslmode=disable"
}

// Exec runs statements on a connection of their own. If there are columns, it
// scans the one statement's one row into them.
func Exec(url, statements string, columns ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if len(columns) > 0 {
		return conn.QueryRow(ctx, statements).Scan(columns...)
	}
	_, err = conn.Exec(ctx, statements)
	return err
}
