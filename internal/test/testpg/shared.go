package testpg

import (
	"net"
	"sync"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
)

// Quick are settings for a test. What is committed still survives Crash, since
// the machine stays up.
var Quick = []string{"fsync=off", "shared_buffers=16MB", "autovacuum=off", "max_connections=200"}

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Program is Find for a test. Without PostgreSQL it skips the test, except in CI.
func Program(t *testing.T) string {
	t.Helper()
	postgres, err := Find()
	if err != nil {
		programs.GiveUp(t, "%v: %s", err, programs.Remedy)
	}
	return postgres
}

// Database returns the URL of an empty database, on a server that a package's
// tests share. Their TestMain must call Stop.
func Database(t *testing.T) string {
	t.Helper()
	postgres := Program(t)
	shared.once.Do(func() {
		var l net.Listener
		if l, shared.err = net.Listen("tcp", "127.0.0.1:0"); shared.err == nil {
			_ = l.Close()
			shared.server, shared.err = New(postgres, "", l.Addr().String(), Quick...)
		}
	})
	must.Succeed(t, shared.err)
	url, err := shared.server.NewDatabase()
	must.Succeed(t, err)
	return url
}

// Stop ends the server behind Database, if it was started.
func Stop() {
	if shared.server != nil {
		shared.server.Close()
	}
}
