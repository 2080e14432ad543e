package mail

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/smtp"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

type arrival struct {
	Envelope
	Title, Text string
}

// startReceiver returns a receiver's address, and the means to ask it to stop.
// It admits mail to any topic but "closed".
func startReceiver(t *testing.T, publish func(arrival) error) (address string, stop func()) {
	t.Helper()
	r := &Receiver{
		Domain: "push.test", Prefix: "to-", Received: metrics.New().MailReceived, Log: slog.New(slog.DiscardHandler),
		Admit: func(_ context.Context, e Envelope) (Publish, error) {
			if e.Topic == "closed" {
				return nil, &Refusal{Reason: "forbidden"}
			}
			return func(_ context.Context, title, text string) error { return publish(arrival{e, title, text}) }, nil
		},
	}
	return serve(t, r)
}

func TestReceiverWithPublishAlone(t *testing.T) {
	arrivals := make(chan Arrival, 1)
	address, _ := serve(t, &Receiver{
		Domain: "push.test", TextLimit: 5, Received: metrics.New().MailReceived, Log: slog.New(slog.DiscardHandler),
		Publish: func(_ context.Context, a Arrival) error { arrivals <- a; return nil },
	})
	must.Succeed(t, smtp.SendMail(address, nil, "a@b", []string{"news@push.test"}, []byte("Subject: Hi\r\n\r\nhello there\r\n")))
	equal(t, "arrival", next(t, arrivals), Arrival{Client: netip.MustParseAddr("127.0.0.1"), Topic: "news", Title: "Hi", Text: "hello"})
}

func serve(t *testing.T, r *Receiver) (address string, stop func()) {
	t.Helper()
	l, ended := listen(t), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() { ended <- r.Serve(ctx, l) }()
	t.Cleanup(func() { stop(); must.Succeed(t, next(t, ended)) })
	return l.Addr().String(), stop
}

// A dialogue is an SMTP client that fails the test if a reply holds "secret".
type dialogue struct {
	t *testing.T
	*textproto.Conn
}

func dial(t *testing.T, address string) dialogue {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must.Succeed(t, conn.SetDeadline(time.Now().Add(patience)))
	return dialogue{t, textproto.NewConn(conn)}
}

func greet(t *testing.T, address string) dialogue {
	t.Helper()
	return dial(t, address).expect(220).say("EHLO secret", 250)
}

func (d dialogue) expect(code int) dialogue {
	d.t.Helper()
	_, text, err := d.ReadResponse(code)
	must.Succeed(d.t, err)
	if strings.Contains(text, "secret") {
		d.t.Errorf("a reply repeats the client: %.100q", text)
	}
	return d
}

func (d dialogue) say(line string, code int) dialogue {
	d.t.Helper()
	must.Succeed(d.t, d.PrintfLine("%s", line))
	return d.expect(code)
}

func (d dialogue) begin(to string) dialogue {
	d.t.Helper()
	return d.say("MAIL FROM:<secret@example.org>", 250).say("RCPT TO:<"+to+">", 250)
}

func (d dialogue) mail(to, body string, code int) {
	d.t.Helper()
	d.begin(to).say("DATA", 354).say("Subject: hi\r\n\r\n"+body+"\r\n.", code)
}

func TestReceiverReadsAddressAndLogin(t *testing.T) {
	arrivals := make(chan arrival, 1)
	address, _ := startReceiver(t, func(a arrival) error { arrivals <- a; return nil })
	d := greet(t, address).say("HELO secret", 250)
	d.mail("to-secret@PUSH.test", "..dot", 250)
	equal(t, "arrival", next(t, arrivals), arrival{Envelope{Client: netip.MustParseAddr("127.0.0.1"), Topic: "secret"}, "hi", ".dot"})

	d.say("AUTH PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00ann\x00pw")), 235)
	d.mail("to-a+tk_secret@push.test", "x", 250)
	equal(t, "with a token", *next(t, arrivals).Credentials, acl.Credentials{Token: "tk_secret"})
	d.begin("to-a@push.test").say("BDAT 5 LAST\r\n\r\nx", 250)
	equal(t, "without", *next(t, arrivals).Credentials, acl.Credentials{User: "ann", Password: "pw"})

	d.say("MAIL FROM:<"+strings.Repeat("secret", 2000)+"@example.org>", 250)
	for _, to := range []string{"secret@push.test", "to-secret@other.test", "to-secret@a.push.test", "to-se.cret@push.test", "to-+secret@push.test"} {
		d.say("RCPT TO:<"+to+">", 550)
	}
	d.say("RCPT TO:<to-a@push.test>", 250).say("RCPT TO:<to-b@push.test>", 452)
}

func TestReceiverTakesAnySender(t *testing.T) {
	arrivals := make(chan arrival, 1)
	address, _ := startReceiver(t, func(a arrival) error { arrivals <- a; return nil })
	d := greet(t, address)
	const text = "MAIL FROM:<root>" // which is left alone inside a mail
	for _, from := range []string{"<root>", "root", " <root@>", "<>", "", "NAS <nas@home> SIZE=9", "<a b@c> AUTH=<> SMTPUTF8"} {
		d.say("mail from:"+from, 250).say("RCPT TO:<to-a@push.test>", 250).say("DATA", 354).say(text+"\r\n.", 250)
		equal(t, from, next(t, arrivals).Text, text)
	}
	d.say("RSET\r\nMAIL FROM:<root>\r\nRCPT TO:<to-a@push.test>\r\nBDAT 18 LAST\r\n"+text, 250).expect(250).expect(250).expect(250)
	equal(t, "pipelined", next(t, arrivals).Text, text)
}

func TestReceiverTakesAuthLogin(t *testing.T) {
	arrivals := make(chan arrival, 1)
	address, _ := startReceiver(t, func(a arrival) error { arrivals <- a; return nil })
	const ann, pw = "YW5u", "cHc="
	for want, d := range map[acl.Credentials]dialogue{
		{User: "ann", Password: "pw"}:  greet(t, address).say("AUTH LOGIN", 334).say(ann, 334).say(pw, 235),
		{User: "ann", Password: "ann"}: greet(t, address).say("AUTH LOGIN "+ann, 334).say(ann, 235),
		{Token: "pw"}:                  greet(t, address).say("AUTH LOGIN", 334).say("", 334).say(pw, 235),
	} {
		d.mail("to-a@push.test", "x", 250)
		equal(t, "login", *next(t, arrivals).Credentials, want)
	}
}

func TestReceiverTellsTemporaryFromPermanentRefusals(t *testing.T) {
	outcomes := map[string]error{"busy": &Refusal{"busy", true}, "denied": &Refusal{"denied", false}, "odd": errors.New("secret")}
	address, _ := startReceiver(t, func(a arrival) error { return outcomes[a.Text] })
	d := greet(t, address)
	for body, code := range map[string]int{"busy": 451, "denied": 550, "odd": 451, strings.Repeat("long\r\n", maxMailSize/6): 552, strings.Repeat("x", 9000): 250} {
		d.mail("to-a@push.test", body, code)
	}
}

func TestReceiverBoundsConnections(t *testing.T) {
	address, _ := startReceiver(t, nil)
	first := greet(t, address)
	for range 15 {
		greet(t, address)
	}
	dial(t, address).expect(421)
	if _, err := first.say("QUIT", 221).ReadLine(); err == nil {
		t.Fatal("the connection is still open")
	}
	greet(t, address)
}

func TestConnLimiterLeavesRoomForAnotherClient(t *testing.T) {
	g := newConnLimiter(t.Context(), nil)
	for client, share := range []int{16, 12, 9, 7, 5, 4, 3, 2, 2, 1, 1, 1, 1, 0} {
		entered := 0
		for subnet := range 100 {
			if g.acquire(clientGrouping.Network(netip.MustParseAddr(fmt.Sprintf("2001:db8:%x:%x::1", client, subnet)))) {
				entered++
			}
		}
		equal(t, "connections", entered, share)
	}
}

func TestReceiverRefusesFromTheEnvelope(t *testing.T) {
	address, _ := startReceiver(t, func(arrival) error { return nil })
	d := greet(t, address).say("MAIL FROM:<a@b> SIZE=1048577", 552)
	d.mail("to-a@push.test", "x", 250)
	d.say("MAIL FROM:<a@b>", 250).say("RCPT TO:<to-closed@push.test>", 550).say("DATA", 502).say("BDAT 5 LAST\r\n\r\nx", 502)
}

func TestOnlyAMailMayHaveLongLines(t *testing.T) {
	address, _ := startReceiver(t, func(arrival) error { return nil })
	d, long := greet(t, address), strings.Repeat("x ", 4*maxCommand)
	d.mail("to-a@push.test", long, 250)
	d.begin("to-a@push.test").say(fmt.Sprintf("BDAT %d LAST\r\n\r\n%s", len(long)+4, long), 250)
	_, err := d.W.WriteString("NOOP " + long[:maxCommand])
	must.Succeed(t, errors.Join(err, d.W.Flush()))
	d.expect(250).expect(500) // go-smtp answers the part that it has read
}

func TestReceiverFinishesACommitWhenStopped(t *testing.T) {
	entered, commit := make(chan struct{}), make(chan struct{})
	address, stop := startReceiver(t, func(arrival) error { close(entered); <-commit; return nil })
	idle, half, whole := greet(t, address), greet(t, address), greet(t, address)
	half.begin("to-a@push.test").say("DATA", 354)
	must.Succeed(t, whole.begin("to-a@push.test").say("DATA", 354).PrintfLine("\r\nx\r\n."))
	next(t, entered)
	stop()
	idle.expect(421)
	half.expect(451)
	close(commit)
	whole.expect(250).expect(421)
}
