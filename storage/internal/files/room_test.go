package files

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func TestNobodyUsesUpTheRoomForAttachments(t *testing.T) {
	for name, c := range map[string]struct {
		limit space
		body  string
	}{
		"bytes":       {space{160, maxFiles}, "0123456789"},
		"empty files": {space{1 << 20, 16}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			a := openAttachments(t, t.TempDir(), seal.NewKey(), 0)
			a.room = newRoom(c.limit) // sixteen files either way
			a.KeepHalfForAccounts()
			expectFlood := func(payer acl.Payer, want int) {
				t.Helper()
				for taken := 0; ; taken++ {
					info := upload.Info{Expires: time.Now().Add(time.Hour), Payer: payer}
					if _, err := a.Save(upload.ID(rand.Text()), "a", info, strings.NewReader(c.body), roomy); err != nil || taken > want {
						if !errors.Is(err, upload.ErrNoRoom) || taken != want {
							t.Fatalf("%+v stored %d files, want %d: %v", payer, taken, want, err)
						}
						return
					}
				}
			}
			for network, want := range []int{4, 2, 1, 1, 0} {
				expectFlood(acl.Payer{Network: acl.Network(network)}, want)
			}
			expectFlood(acl.Payer{User: "ann"}, 4)
			expectFlood(acl.Payer{User: "bob"}, 2)

			must.Succeed(t, a.Expire(time.Now().Add(2*time.Hour)))
			expectFlood(acl.Payer{User: "ann"}, 8)
		})
	}
}
