package stream

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlowReaderCannotOutlastItsAccess(t *testing.T) {
	const backlog, allowed = 20, 5 // messages, of which the reader takes one a second
	for _, target := range []string{"/json?poll=1&since=all", "/json?since=all", "/json", "/ws?poll=1&since=all", "/ws?since=all"} {
		for _, loss := range []string{"expired", "revoked"} {
			t.Run(loss+target, func(t *testing.T) {
				inVirtualTime(t, func(t *testing.T, f *fixture) {
					const life = allowed*time.Second + time.Second/2
					if loss == "expired" {
						f.grant.expires = time.Now().Add(life)
					} else {
						time.AfterFunc(life, func() { f.grant.revoked.Store(true) })
					}
					fill := func() {
						for range backlog {
							f.publish(strings.Repeat("x", pieceSize))
						}
					}
					var next func(any) error
					if query, isSocket := strings.CutPrefix(target, "/ws?"); isSocket {
						fill()
						next = f.dialWebSocket(query).ReadJSON
					} else if target == "/json" {
						next = f.openJSON().Decode
						fill()
					} else {
						fill()
						next = f.get(target, "HTTP/1.1").Decode
					}
					got := 0
					for ; got < backlog; got++ {
						time.Sleep(time.Second)
						if err := next(new(event)); errors.Is(err, io.EOF) {
							t.Fatal("a read that was cut short looks whole")
						} else if err != nil {
							break
						}
					}
					// A write that had begun is finished.
					if got < allowed || got > allowed+2 {
						t.Fatalf("got %d events, want about %d", got, allowed)
					}
					synctest.Wait()
					f.expectEnd(EndRevoked)
				})
			})
		}
	}
}
