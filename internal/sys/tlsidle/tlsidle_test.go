package tlsidle

import (
	"crypto/tls"
	"io"
	"net"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

func TestFreeKeepsWhatIsUnread(t *testing.T) {
	files := must.Get(testcert.Write(t.TempDir()))
	near, far := net.Pipe()
	server := tls.Server(near, &tls.Config{
		Certificates: []tls.Certificate{must.Get(tls.LoadX509KeyPair(files.Cert, files.Key))}, SessionTicketsDisabled: true,
	})
	sent := make(chan error, 1)
	go func() {
		defer far.Close()
		client := tls.Client(far, files.Trust)
		_, err := io.WriteString(client, "onetwo")
		if err == nil {
			_, err = io.WriteString(client, "six")
		}
		sent <- err
	}()
	for _, step := range []struct {
		text  string
		freed bool
	}{{"one", false}, {"two", true}, {"six", true}} {
		got := make([]byte, 3)
		must.Get(io.ReadFull(server, got))
		if freed := Free(server); string(got) != step.text || freed != step.freed {
			t.Fatalf("read %q for %q, and the buffers were freed: %v", got, step.text, freed)
		}
		if held := records(server).Cap() + handshake(server).Cap() + int(plaintext(server).Size()); (held == 0) != step.freed {
			t.Errorf("after %q the connection holds %d bytes", got, held)
		}
	}
	must.Succeed(t, <-sent)
}
