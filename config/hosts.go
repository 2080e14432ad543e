package config

import (
	"context"
	"errors"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/ipaddr"
)

const lookupTimeout = 5 * time.Second

// A namedHost is an item of a list of hosts that still has to be looked up.
type namedHost struct {
	name  string
	from  value
	field *ipaddr.Ranges
}

// A lookup has the signature of net.Resolver's LookupNetIP.
type lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)

// hosts binds a list of addresses, ranges and names. Names wait for resolveHosts.
func (d *draft) hosts(field *ipaddr.Ranges) binding {
	return binding{flagList, func(v value) {
		for _, item := range v.items() {
			item.read(func(text string) error {
				if isHostName(text) {
					d.namedHosts = append(d.namedHosts, namedHost{text, item, field})
					return nil
				}
				network, err := parseNetwork(text)
				*field = append(*field, network)
				return err
			})
		}
	}}
}

// resolveHosts looks all names up at once. One that fails is only a warning:
// the container behind it may not have started yet.
func (d *draft) resolveHosts(resolve lookup) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	found := make([][]netip.Addr, len(d.namedHosts))
	var lookups sync.WaitGroup
	for i, host := range d.namedHosts {
		lookups.Go(func() { found[i], _ = resolve(ctx, "ip", host.name) })
	}
	lookups.Wait()

	for i, host := range d.namedHosts {
		if len(found[i]) == 0 {
			host.from.warn("names a host that does not resolve, and is left out until the next start")
		}
		for _, addr := range found[i] {
			*host.field = append(*host.field, networkOf(addr))
		}
	}
}

func parseNetwork(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return networkOf(addr), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, errors.New("not a host; write an address, a range like 10.0.0.0/8 or a name, with no port, and commas between hosts")
	}
	return network.Masked(), nil
}

func networkOf(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	return netip.PrefixFrom(addr, addr.BitLen())
}

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

// isHostName wants a letter, so that a mistyped IPv4 address is not looked up.
func isHostName(text string) bool {
	return hostName.MatchString(text) && strings.Trim(text, "0123456789.-") != ""
}
