package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"log/slog"
	"net/smtp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/emersion/go-sasl"
	gosmtp "github.com/emersion/go-smtp"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

// A postOffice is a relay that offers one login mechanism. It refuses busy@ for
// now and unknown@ for good.
type postOffice struct {
	mechanism string
	heard     chan string // logins and recipients
}

func (o postOffice) NewSession(*gosmtp.Conn) (gosmtp.Session, error) { return o, nil }
func (o postOffice) AuthMechanisms() []string                        { return []string{o.mechanism} }
func (o postOffice) Auth(string) (sasl.Server, error)                { return &prompter{postOffice: o}, nil }
func (postOffice) Mail(string, *gosmtp.MailOptions) error            { return nil }
func (postOffice) Data(io.Reader) error                              { return nil }
func (postOffice) Reset()                                            {}
func (postOffice) Logout() error                                     { return nil }

func (o postOffice) Rcpt(to string, _ *gosmtp.RcptOptions) error {
	o.heard <- to
	if code := map[string]int{"busy@b": 450, "unknown@b": 550}[to]; code != 0 {
		return &gosmtp.SMTPError{Code: code, Message: to}
	}
	return nil
}

// A prompter asks until it has heard the password.
type prompter struct {
	postOffice
	said string
}

func (p *prompter) Next(response []byte) (_ []byte, done bool, _ error) {
	if p.said += string(response); strings.HasSuffix(p.said, "pw") {
		p.heard <- p.said
		return nil, true, nil
	}
	return []byte("Go on"), false, nil
}

func (o postOffice) start(t *testing.T, starting, implicit *tls.Config) (address string) {
	t.Helper()
	l, server := listen(t), gosmtp.NewServer(o)
	if implicit != nil {
		l = tls.NewListener(l, implicit)
	}
	server.TLSConfig, server.AllowInsecureAuth, server.ErrorLog = starting, starting == nil, log.New(io.Discard, "", 0)
	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(l) })
	t.Cleanup(func() { _ = l.Close(); running.Wait(); _ = server.Shutdown(context.Background()) })
	return l.Addr().String()
}

func TestRelaySecuresAndLogsIn(t *testing.T) {
	files, err := testcert.Write(t.TempDir())
	must.Succeed(t, err)
	certificate, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	must.Succeed(t, err)
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}}
	for name, c := range map[string]struct {
		mechanism, want    string
		starting, implicit *tls.Config
	}{
		"loopback": {sasl.Plain, "\x00ann\x00pw", nil, nil},
		"STARTTLS": {sasl.Login, "annpw", secure, nil},
		"implicit": {sasl.Plain, "\x00ann\x00pw", nil, secure},
	} {
		office := postOffice{c.mechanism, make(chan string, 2)}
		r := newRelay(office.start(t, c.starting, c.implicit), "ann", "pw")
		r.implicitTLS = c.implicit != nil
		if name != "loopback" {
			equal(t, name+": untrusted is final", permanent(r.deliver(t.Context(), "c@d", "a@b", nil)), true)
			equal(t, name+": said to a stranger", len(office.heard), 0)
		}
		r.tls = files.Trust
		must.Succeed(t, r.deliver(t.Context(), "c@d", "a@b", nil))
		equal(t, name+": login", next(t, office.heard), c.want)
	}
	equal(t, "TLS on port 465", newRelay("127.0.0.1:465", "", "").implicitTLS, true)
	_, _, err = new(login).Start(&smtp.ServerInfo{Auth: []string{sasl.Plain}})
	equal(t, "in clear beyond loopback", err, errClearPassword)
}

func newTestSender(t *testing.T, logged io.Writer) (*Sender, chan string) {
	t.Helper()
	office := postOffice{heard: make(chan string, maxQueued)}
	settings := config.Mail{SenderAddr: office.start(t, nil, nil), From: "Push <c@d>"}
	return NewSender(settings, metrics.New().MailSent, slog.New(slog.NewTextHandler(logged, nil))), office.heard
}

func TestSenderRetriesOnlyPassingFailures(t *testing.T) {
	var logged strings.Builder
	s, heard := newTestSender(t, &logged)
	s.retryDelays = []time.Duration{time.Millisecond, time.Millisecond}
	for _, to := range []string{"busy@b", "unknown@b", "a@b"} {
		s.Send(Letter{To: to})
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	for _, to := range []string{"busy@b", "unknown@b", "a@b", "busy@b", "busy@b"} {
		equal(t, "try", next(t, heard), to)
	}
	stop()
	running.Wait()
	equal(t, "further tries", len(heard), 0)
	equal(t, "warnings", strings.Count(logged.String(), `not sent" tag=email error="the relay answered`), 2)
	equal(t, "an address is logged", strings.Contains(logged.String(), "@b"), false)
}

func TestSenderFillsUpAndDrains(t *testing.T) {
	s, heard := newTestSender(t, io.Discard)
	unpaid := errors.New("over budget")
	equal(t, "unpaid", s.Reserve("0", "a@b", func() error { return unpaid }), unpaid)
	for owner, share := range []int{128, 64, 32, 16, 8, 4, 2, 1, 1, 0} {
		paid := 0
		pay := func() error { paid++; return nil }
		for s.Reserve(strconv.Itoa(owner), "a@b", pay) == nil {
			continue
		}
		for range paid {
			s.Send(Letter{To: "a@b"})
		}
		equal(t, "once its letters are queued", s.Reserve(strconv.Itoa(owner), "a@b", pay), ErrFull)
		equal(t, "share", paid, share)
	}
	equal(t, "queued", s.Len(), maxQueued)
	s.queue = s.queue[:2]
	s.queue[1].due = time.Now().Add(time.Hour)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	s.Run(stopped)
	equal(t, "delivered", len(heard), 2)
}

func TestUnusedPlacesAreFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Sender
		reserve := func() error { return s.Reserve("ann", "a@b", func() error { return nil }) }
		for range maxQueued / 2 {
			must.Succeed(t, reserve())
		}
		equal(t, "at once", reserve(), ErrFull)
		time.Sleep(reservedFor + 1)
		must.Succeed(t, reserve())
	})
}
