package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/health"
	"github.com/tacet-push/tacet/server/stream"
)

// testPatience is how long a test waits for the phone's answer.
const testPatience, testLook = 8 * time.Second, 100 * time.Millisecond

// KeepHealth has the server note how each phone fares, and returns what saves those notes
// until its context is done. Call it after OpenAutopush, and before the server serves.
func (s *Server) KeepHealth(table records.Table, backlogs func([]topic.Tag) (map[topic.Tag]broker.Backlog, error)) (run func(context.Context), err error) {
	s.health, err = health.Open(health.Parts{
		Access: s.access, Table: table, Backlogs: backlogs, Channels: s.autopush.service,
		Ownership: s.config.UnifiedPush.Ownership, Cluster: s.config.IsCluster(),
	})
	return func(ctx context.Context) {
		s.health.Run(ctx, func(err error) {
			s.warnings.Warn("When phones were last seen cannot be stored", slog.Any("error", err))
		})
	}, err
}

// Health returns nil unless KeepHealth was called.
func (s *Server) Health() *health.Book { return s.health }

// TestDevice sends a visible message to a device's own topic, and follows it.
func (s *Server) TestDevice(ctx context.Context, name string) (admin.TestResult, error) {
	device := s.access.Snapshot().User(name)
	if !device.IsDevice() || device.Device.Removed {
		return admin.TestResult{}, errors.New("no such device")
	}
	before := s.broker.Head()
	err := s.publishAs(ctx, name, device.SyncTopic, broker.Content{Event: broker.EventMessage, Title: "Test", Text: "If you see this, notifications reach this phone."})
	if err != nil {
		return admin.TestResult{}, errors.New(reason(err))
	}
	for deadline := time.Now().Add(testPatience); ; time.Sleep(testLook) {
		switch streams, listening, answered := s.health.TestState(name); {
		case answered > before:
			return admin.TestResult{Arrived: true, Text: "The message was sent, and the phone has confirmed it."}, nil
		case streams == 0:
			return admin.TestResult{Text: "The message was accepted, but the phone is not connected."}, nil
		case listening == 0:
			return admin.TestResult{Text: "The message was accepted, but the phone does not subscribe to its own topic. For ntfy a new invitation adds that; autopush has no topics."}, nil
		case time.Now().After(deadline):
			return admin.TestResult{Text: "The message was sent, but the phone has not confirmed it. Only a WebSocket can."}, nil
		}
	}
}

// readerHealth is what a phone's open stream has told the health book. It is zero for other readers.
type readerHealth struct {
	name, protocol string
	ownTopic       topic.Name    // if the stream has it
	test           atomic.Uint64 // the place of a message on that topic that is not confirmed yet
}

var protocols = map[stream.Format]string{stream.JSON: "json", stream.SSE: "sse", stream.Raw: "raw", stream.WebSocket: "websocket"}

// noteBeginning tells the health book of a read by a device, or of endpoints by an account.
func (rd *reader) noteBeginning(format stream.Format, poll bool) {
	s := rd.server
	owner := s.access.Snapshot().User(rd.caller.Owner())
	if s.health == nil || owner == nil || !owner.IsDevice() && !rd.isPhone() || rd.peeks() {
		return
	}
	read := health.Read{
		Name: owner.Name, Forbidden: len(rd.withheld),
		Endpoints: slices.DeleteFunc(slices.Clone(rd.topics), func(name topic.Name) bool { return !s.isEndpoint(name) }),
	}
	if !poll {
		read.Protocol, read.OwnTopic = protocols[format], slices.Contains(rd.topics, owner.SyncTopic)
		rd.health.name, rd.health.protocol = read.Name, read.Protocol
	}
	if read.OwnTopic {
		rd.health.ownTopic = owner.SyncTopic
	}
	s.health.Began(read)
}

// noteAutopush is noteBeginning for that protocol. The book asks for its channels by itself.
func (rd *reader) noteAutopush() {
	switch {
	case rd.caller.Owner() == acl.Everyone:
	case rd.session.Allowed():
		rd.health.name, rd.health.protocol = rd.caller.Owner(), "autopush"
		rd.server.health.Began(health.Read{Name: rd.health.name, Protocol: rd.health.protocol})
	default:
		rd.server.health.ReadRefused(rd.caller.Owner(), health.ReadForbidden, api.ErrForbidden.Text)
	}
}

func (rd *reader) noteEnd() {
	rd.server.health.Ended(health.Read{Name: rd.health.name, Protocol: rd.health.protocol, OwnTopic: rd.health.ownTopic != ""})
}

func (rd *reader) isTest(m *broker.Message) bool {
	own := m.Topic == rd.health.ownTopic
	if own {
		rd.health.test.Store(uint64(m.Seq))
	}
	return own
}

func (rd *reader) answered(through broker.Seq) {
	if test := rd.health.test.Load(); test == 0 {
		rd.server.health.PushArrived(rd.health.name)
	} else if test <= uint64(through) && rd.health.test.CompareAndSwap(test, 0) {
		rd.server.health.TestArrived(rd.health.name, through)
	}
}

// readRefused puts a refused read down to the device in the tunnel, or to the name that it gave.
func readRefused(book *health.Book, r *api.Request, err error) {
	e := api.Public(err)
	cause := health.ReadLimited
	switch {
	case errors.Is(err, api.ErrOutside):
		cause = health.Outside
	case e.Status() == http.StatusUnauthorized, e.Code == 42909, e.Status() == http.StatusForbidden && !r.Visitor.LoggedIn():
		cause = health.WrongLogin
	case e.Status() == http.StatusForbidden:
		cause = health.ReadForbidden
	case !e.Temporary():
		return
	}
	credentials, _ := r.Credentials()
	book.ReadRefused(cmp.Or(r.Device, credentials.User, r.Visitor.Name()), cause, e.Text)
}

// notePush leaves out what is wrong with the one push alone, such as its size.
func notePush(book *health.Book, to target, err error) {
	switch {
	case !to.push:
	case err == nil:
		book.PushAccepted(to.topic)
	case api.Public(err).Status() == http.StatusForbidden:
		book.PushRefused(to.topic, health.PushForbidden, api.Public(err).Text)
	case api.Public(err).Code == errUnsigned.Code:
		book.PushRefused(to.topic, health.PushUnsigned, api.Public(err).Text)
	case api.Public(err).Temporary():
		book.PushRefused(to.topic, health.PushLimited, api.Public(err).Text)
	}
}
