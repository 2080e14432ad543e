package admin

import (
	"context"
	"errors"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
)

// ConsoleQueries are what the console asks of a running server.
type ConsoleQueries interface {
	Config() *config.Config
	DeviceStreams() map[string]int
	TestPush(context.Context, TestPush) (broker.ID, error)
}

// LocalTasks are jobs that a command does in its own process. The console is only a
// page, so the server does them on its behalf.
type LocalTasks interface {
	Enrol(name string) (Enrolment, error)
	Examine(context.Context) []Finding
}

var consoleOperations = []operation{
	live("device-streams", func(_ context.Context, s Running, _ None) (map[string]int, error) { return s.DeviceStreams(), nil }),
	live("enrol-device", func(ctx context.Context, s Running, name string) (Enrolment, error) {
		if audited, ok := s.(interface{ As(acl.Actor) LocalTasks }); ok {
			return audited.As(ActorOf(ctx)).Enrol(name)
		}
		return s.Enrol(name)
	}),
	consoleInvite{},
	live("examine", func(ctx context.Context, s Running, _ None) ([]Finding, error) { return s.Examine(ctx), nil }),
	live("self-check", selfCheck),
	live("test-push", func(ctx context.Context, s Running, p TestPush) (broker.ID, error) { return s.TestPush(ctx, p) }),
	live("who-learns-what", func(_ context.Context, s Running, _ None) ([]Party, error) {
		return whoLearnsWhat(s.Config(), s.Exposure()), nil
	}),
	consoleExplain{},
	Op[string, acl.PasswordHash]{"hash-password", func(_ *acl.Manager, password string) (acl.PasswordHash, error) {
		return acl.HashPassword(password)
	}},
}

// selfCheck runs the doctor's checks that call no other party, so a page may repeat it.
// The method is not in LocalTasks, because that interface has been released without it.
func selfCheck(ctx context.Context, s Running, _ None) ([]Finding, error) {
	checker, ok := s.(interface {
		SelfCheck(context.Context) []Finding
	})
	if !ok {
		return nil, errors.New("this server cannot check itself")
	}
	return checker.SelfCheck(ctx), nil
}

// An Enrolment is all that a new phone needs. It is shown once, and not kept.
type Enrolment struct {
	Server   string
	Password acl.Token

	// These are zero without a tunnel.
	Address netip.Addr
	Profile string   // for WireGuard, with the phone's private key
	QRCode  [][]bool // of the profile, by rows; true is dark
}

// A Finding is one of the doctor's.
type Finding struct{ Check, Severity, Text, Cure string }

// A TestPush is sent with a user's rights, or with everyone's.
type TestPush struct {
	User  string
	Topic topic.Name
	URL   string // of an endpoint, in place of Topic
}
