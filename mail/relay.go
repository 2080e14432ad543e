package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/smtp"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-sasl"
)

const (
	deliveryTimeout = 30 * time.Second
	implicitTLSPort = "465"
)

var (
	errClearPassword = errors.New("the relay offers no TLS, and the password is not sent without it")
	errNoLogin       = errors.New("the relay offers neither AUTH PLAIN nor AUTH LOGIN")
	errNotSMTP       = errors.New("the relay's answer is not SMTP")
)

// A replyCode is all that is kept of a relay's refusal, whose words quote addresses.
type replyCode int

func (c replyCode) Error() string { return fmt.Sprintf("the relay answered %d", int(c)) }

// permanent reports whether another try would fail in the same way.
func permanent(err error) bool {
	if code, ok := errors.AsType[replyCode](err); ok {
		return code >= 500
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, errClearPassword) || errors.Is(err, errNoLogin)
}

// A relay is the server that takes outgoing mail.
type relay struct {
	address, user, password string
	tls                     *tls.Config
	implicitTLS             bool
}

func newRelay(address, user, password string) relay {
	host, port, _ := net.SplitHostPort(address)
	return relay{
		address: address, user: user, password: password,
		tls: &tls.Config{ServerName: cmp.Or(host, "localhost")}, implicitTLS: port == implicitTLSPort,
	}
}

// deliver hands over one mail. Its error is safe to log.
func (r *relay) deliver(ctx context.Context, from, to string, wire []byte) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()

	err = r.sendMail(conn, from, to, wire)
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return replyCode(reply.Code)
	}
	if _, ok := errors.AsType[textproto.ProtocolError](err); ok {
		return errNotSMTP
	}
	return err
}

func (r *relay) sendMail(conn net.Conn, from, to string, wire []byte) error {
	c, err := r.open(conn)
	if err != nil {
		return err
	}
	if err := c.Mail(from); err != nil {
		return err
	}
	if err := c.Rcpt(to); err != nil {
		return err
	}
	data, err := c.Data()
	if err != nil {
		return err
	}
	if _, err := data.Write(wire); err != nil {
		return err
	}
	if err := data.Close(); err != nil {
		return err
	}
	_ = c.Quit() // the mail is taken, and must not be sent again
	return nil
}

// open greets the relay, secures the connection if it can, and logs in.
func (r *relay) open(conn net.Conn) (*smtp.Client, error) {
	if r.implicitTLS {
		conn = tls.Client(conn, r.tls)
	}
	c, err := smtp.NewClient(conn, r.tls.ServerName)
	if err != nil {
		return nil, err
	}
	if err := c.Hello("localhost"); err != nil {
		return nil, err
	}
	if offered, _ := c.Extension("STARTTLS"); offered && !r.implicitTLS {
		if err := c.StartTLS(r.tls); err != nil {
			return nil, err
		}
	}
	if r.user == "" {
		return c, nil
	}
	return c, c.Auth(&login{user: r.user, password: r.password, loopback: peerOf(conn).IsLoopback()})
}

// A login is an smtp.Auth that uses PLAIN, or else LOGIN.
type login struct {
	user, password string
	loopback       bool
	answers        []string // to LOGIN's prompts, whose words differ between servers
}

func (l *login) Start(server *smtp.ServerInfo) (string, []byte, error) {
	switch {
	case !server.TLS && !l.loopback:
		return "", nil, errClearPassword
	case offers(server, sasl.Plain):
		return sasl.NewPlainClient("", l.user, l.password).Start()
	case offers(server, sasl.Login):
		l.answers = []string{l.user, l.password}
		return sasl.Login, nil, nil
	}
	return "", nil, errNoLogin
}

func (l *login) Next(_ []byte, more bool) (answer []byte, _ error) {
	if !more {
		return nil, nil
	}
	if len(l.answers) == 0 {
		return nil, errNotSMTP
	}
	answer, l.answers = []byte(l.answers[0]), l.answers[1:]
	return answer, nil
}

func offers(server *smtp.ServerInfo, mechanism string) bool {
	return slices.ContainsFunc(server.Auth, func(name string) bool { return strings.EqualFold(name, mechanism) })
}
