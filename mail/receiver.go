package mail

import (
	"context"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/emersion/go-smtp"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/topic"
)

const maxMailSize = 1 << 20

// An Envelope is what is known of a mail before it is read.
type Envelope struct {
	Client      netip.Addr
	Credentials *acl.Credentials // nil if none were given; not yet checked
	Topic       topic.Name
}

// A Publish takes the title and the whole text of a mail that was admitted, and returns nil once
// the message is committed.
type Publish func(ctx context.Context, title, text string) error

// An Arrival is a mail that has been read, and asks to be published.
type Arrival struct {
	Client      netip.Addr
	Credentials *acl.Credentials
	Topic       topic.Name
	Title, Text string
}

// A Refusal is why a mail is not taken, in words that its sender may see.
type Refusal struct {
	Reason    string
	Temporary bool // the sender should try again later
}

func (r *Refusal) Error() string { return r.Reason }

var (
	errNoSuchAddress = &Refusal{Reason: "that is not the address of a topic"}
	errTryLater      = &Refusal{Reason: "the mail was not taken; try again later", Temporary: true}
)

// A Receiver takes mail to [Prefix]TOPIC[+TOKEN]@Domain.
type Receiver struct {
	Domain, Prefix string
	// Admit decides whether a mail is read at all. Any error of its own or of its
	// Publish, other than a *Refusal, counts as temporary.
	Admit    func(context.Context, Envelope) (Publish, error)
	Received metrics.Outcome
	Log      *slog.Logger

	// Without Admit, every mail is read, cut to TextLimit bytes and given to Publish.
	Publish   func(context.Context, Arrival) error
	TextLimit int

	parsing sync.Mutex // one mail at a time, since parsing can take many times its size
}

// Serve answers on a TCP listener until ctx is done or the listener fails, and
// closes it. A mail that has arrived in full by then still gets its answer.
func (r *Receiver) Serve(ctx context.Context, l net.Listener) error {
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		return &session{Receiver: r, conn: c.Conn().(*limitedConn)}, nil
	}))
	server.Domain = r.Domain
	server.MaxRecipients = 1
	server.MaxMessageBytes = maxMailSize
	server.MaxLineLength = maxMailSize // devices write a whole page on one line
	server.WriteTimeout = idleTimeout
	server.AllowInsecureAuth = true
	server.ErrorLog = log.New(libraryErrors{r.Log}, "", 0)

	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = l.Close() })
	err := server.Serve(newConnLimiter(ctx, l))
	cancel()
	_ = server.Shutdown(context.Background()) // only waits: cancel has ended every read
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

func (r *Receiver) admit(ctx context.Context, e Envelope) (Publish, error) {
	if r.Admit != nil {
		return r.Admit(ctx, e)
	}
	return func(ctx context.Context, title, text string) error {
		return r.Publish(ctx, Arrival{e.Client, e.Credentials, e.Topic, title, cut(text, r.TextLimit)})
	}, nil
}

// libraryErrors takes go-smtp's own log lines, which quote clients, and passes
// on only their kind.
type libraryErrors struct{ log *slog.Logger }

func (e libraryErrors) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "panic") {
		e.log.Error("An SMTP connection ended in a panic", "tag", "smtp")
	} else {
		e.log.Debug("An SMTP connection failed", "tag", "smtp")
	}
	return len(line), nil
}

// A session is one client's conversation.
type session struct {
	*Receiver
	conn    *limitedConn
	login   *acl.Credentials
	publish Publish // for the latest recipient that was admitted
}

func (*session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(address string, _ *smtp.RcptOptions) error {
	mailbox, domain, _ := strings.Cut(address, "@")
	mailbox, prefixed := strings.CutPrefix(mailbox, s.Prefix)
	text, token, _ := strings.Cut(mailbox, "+")
	name, err := topic.Parse(strings.Clone(text)) // the name outlives its line
	if err != nil || !prefixed || !strings.EqualFold(domain, s.Domain) {
		return s.finish(errNoSuchAddress)
	}
	envelope := Envelope{Client: peerOf(s.conn), Credentials: s.login, Topic: name}
	if token != "" {
		envelope.Credentials = &acl.Credentials{Token: acl.Token(token)}
	}
	if s.publish, err = s.admit(s.conn.ctx, envelope); err != nil {
		return s.finish(err)
	}
	return nil
}

func (s *session) Data(data io.Reader) error { return s.finish(s.receive(data)) }

func (s *session) receive(data io.Reader) error {
	s.conn.inMail.Store(true)
	raw, err := io.ReadAll(data)
	s.conn.inMail.Store(false)
	if err != nil {
		return err
	}
	title, text, err := s.parseOneAtATime(raw)
	if err != nil {
		return err
	}
	// A stop must not cancel the commit, or the sender would repeat a stored mail.
	return s.publish(context.Background(), title, text)
}

func (r *Receiver) parseOneAtATime(raw []byte) (title, text string, _ error) {
	r.parsing.Lock()
	defer r.parsing.Unlock()
	return parse(raw)
}

// finish counts a mail's outcome, and returns the reply to it.
func (s *session) finish(err error) error {
	s.Received.Count(err)
	if err == nil {
		s.Log.Debug("A mail was published", "tag", "smtp")
		return nil
	}
	reply := replyTo(err)
	s.Log.Debug("A mail was refused", "tag", "smtp", "code", reply.Code, "reason", reply.Message)
	return reply
}

func replyTo(err error) *smtp.SMTPError {
	if errors.Is(err, smtp.ErrDataTooLarge) || errors.Is(err, smtp.ErrTooLongLine) {
		return smtp.ErrDataTooLarge
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		refusal = errTryLater
	}
	if refusal.Temporary {
		return &smtp.SMTPError{Code: 451, Message: refusal.Reason}
	}
	return &smtp.SMTPError{Code: 550, Message: refusal.Reason}
}

// Reset has nothing to forget: no mail is taken before Rcpt has admitted it.
func (*session) Reset() {}

func (*session) Logout() error { return nil }
