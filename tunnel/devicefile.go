package tunnel

import (
	"fmt"
	"net/netip"

	"github.com/tacet-push/tacet/internal/wgkey"
)

// natKeepalive keeps a mobile network's mapping open, so that a push can come in.
const natKeepalive = 25

// A Profile is what a device must know, apart from its own private key.
type Profile struct {
	Address       netip.Addr
	MTU           int
	ServerKey     wgkey.Public
	ServerAddress netip.Addr
	Endpoint      string // host and UDP port
}

// File returns the configuration for wg-quick and the WireGuard apps. It routes
// the server's address and nothing else.
func (p Profile) File(privateKey string) string {
	return fmt.Sprintf(`[Interface]
PrivateKey = %s
Address = %s/%d
MTU = %d

[Peer]
PublicKey = %s
Endpoint = %s
AllowedIPs = %s/%d
PersistentKeepalive = %d
`, privateKey, p.Address, p.Address.BitLen(), p.MTU, p.ServerKey, p.Endpoint, p.ServerAddress, p.ServerAddress.BitLen(), natKeepalive)
}
