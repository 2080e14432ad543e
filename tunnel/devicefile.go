package tunnel

import (
	"fmt"
	"net/netip"

	"github.com/tacet-push/tacet/internal/protocol/wgkey"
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
	Android       bool   // only the distributors use the tunnel; other systems refuse such a file
}

// File returns the configuration for wg-quick and the WireGuard apps. It reaches
// the server's address and nothing else.
func (p Profile) File(privateKey string) string {
	apps, routes := "", netip.PrefixFrom(p.ServerAddress, p.ServerAddress.BitLen()).String()
	if p.Android {
		apps = "IncludedApplications = io.heckel.ntfy, org.unifiedpush.distributor.sunup\n"
	}
	if p.Android && p.ServerAddress.Is4() {
		// On a NAT64 network Android makes up an IPv6 address for the server, which
		// would lead round the tunnel. Sent into it, IPv6 is dropped, and IPv4 follows.
		routes += ", ::/0"
	}
	return fmt.Sprintf(`[Interface]
PrivateKey = %s
Address = %s/%d
MTU = %d
%s
[Peer]
PublicKey = %s
Endpoint = %s
AllowedIPs = %s
PersistentKeepalive = %d
`, privateKey, p.Address, p.Address.BitLen(), p.MTU, apps, p.ServerKey, p.Endpoint, routes, natKeepalive)
}
