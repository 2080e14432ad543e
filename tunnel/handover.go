package tunnel

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.zx2c4.com/wireguard/device"
)

// SessionLife is how long a peer goes on using a session. After that it calls the server anew.
const SessionLife = device.RejectAfterTime

// HandOver lists the peers that have a session, each on a line with its key and its
// address outside the tunnel. The next server gives the list to TakeOver.
func (t *Tunnel) HandOver() ([]byte, error) {
	state, err := t.device.IpcGet()
	var list []byte
	var key, endpoint string
	for line := range strings.Lines(state) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), "="); name {
		case "public_key":
			key = value
		case "endpoint":
			endpoint = value
		case "last_handshake_time_sec":
			if at, _ := strconv.ParseInt(value, 10, 64); time.Since(time.Unix(at, 0)) < SessionLife {
				list = fmt.Appendln(list, key, endpoint)
			}
		}
	}
	return list, err
}

// TakeOver starts a new session with each peer on the list that is still a peer.
// Left alone, a peer would try its old session for 15 seconds first.
func (t *Tunnel) TakeOver(list []byte) error {
	for line := range strings.Lines(string(list)) {
		keyText, endpoint, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := t.device.IpcSet("public_key=" + keyText + "\nupdate_only=true\nendpoint=" + endpoint + "\n"); err != nil {
			return err
		}
		var key device.NoisePublicKey
		_ = key.FromHex(keyText) // IpcSet has checked it
		if p := t.device.LookupPeer(key); p != nil {
			_ = p.SendHandshakeInitiation(false) // WireGuard tries again by itself
		}
	}
	return nil
}
