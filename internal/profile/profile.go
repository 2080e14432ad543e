// Package profile chooses a device's WireGuard settings for its platform.
package profile

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/tunnel"
)

// A Platform is the kind of device that a profile is for.
type Platform string

// The platforms.
const (
	Any     Platform = ""        // routes base-url's address, for every app
	Android Platform = "android" // routes it for the distributors alone
	Laptop  Platform = "laptop"  // routes the private address, so that SSH and chat stay direct
)

// ParsePlatform reads the value of a --for flag.
func ParsePlatform(word string) (Platform, error) {
	switch p := Platform(strings.ToLower(strings.TrimSpace(word))); p {
	case Any, Android, Laptop:
		return p, nil
	case "ios", "iphone", "ipad":
		return Any, errors.New("iOS cannot keep a tunnel to one app: set public-device-access, and invite the phone")
	}
	return Any, errors.New("the choices are android and laptop")
}

// For returns the profile of the device that has this address inside the tunnel.
func For(platform Platform, c *config.Config, serverKey wgkey.Public, address netip.Addr) tunnel.Profile {
	t := &c.Tunnel
	p := tunnel.Profile{
		Address: address, MTU: t.MTU, ServerKey: serverKey, ServerAddress: t.Address,
		Endpoint: t.Endpoint, Android: platform == Android,
	}
	if platform == Laptop {
		p.ServerAddress = t.PrivateAddress()
		// The line in its hosts file would lead the endpoint's name into the tunnel too.
		if host, port, _ := net.SplitHostPort(t.Endpoint); isBaseName(c, host) {
			p.Endpoint = net.JoinHostPort(t.Address.String(), port)
		}
	}
	return p
}

// HostsLine returns the line for a laptop's /etc/hosts that leads base-url's name into
// the tunnel, so that the certificate fits. It is empty if base-url has no name.
func HostsLine(c *config.Config) string {
	host := c.BaseURL.Host()
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ""
	}
	return c.Tunnel.PrivateAddress().String() + " " + host
}

func isBaseName(c *config.Config, host string) bool {
	return HostsLine(c) != "" && strings.EqualFold(host, c.BaseURL.Host())
}

// Loops reports whether the profile for Any routes its own endpoint, as far as can be seen from here.
func Loops(ctx context.Context, c *config.Config) bool {
	host, _, _ := net.SplitHostPort(c.Tunnel.Endpoint)
	if isBaseName(c, host) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // the doctor reports a name that does not resolve
	return slices.ContainsFunc(found, func(a netip.Addr) bool { return a.Unmap() == c.Tunnel.Address })
}
