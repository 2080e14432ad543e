package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// Credentials reads the Authorization header, or the {token} or auth parameter
// that takes its place. Unreadable ones are returned empty, and so fail. Any scheme but
// Basic and Bearer, such as a Web Push sender's VAPID, is no login at all.
func (r *Request) Credentials() (c acl.Credentials, given bool) {
	if r.Token != "" {
		return acl.Credentials{Token: acl.Token(r.Token)}, true
	}
	header := r.Header.Get("Authorization")
	if encoded := r.QueryValue("authorization", "auth"); encoded != "" {
		decoded := lenient.Base64(strings.ReplaceAll(encoded, " ", "+")) // typed into a query unescaped
		header = string(decoded)
		if decoded == nil {
			return c, true
		}
	}
	scheme, value, _ := strings.Cut(strings.TrimSpace(header), " ")
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		// A client with an empty token field sends the scheme alone.
		return c, false
	case strings.EqualFold(scheme, "Bearer"):
		// Early drafts of VAPID sent their JWT as a bearer token.
		isJWT := strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") == 2
		return acl.Credentials{Token: acl.Token(value)}, !isJWT
	case strings.EqualFold(scheme, "Basic"):
		pair := string(lenient.Base64(value))
		c.User, c.Password, _ = strings.Cut(pair, ":")
		if c.User == "" {
			return acl.Credentials{Token: acl.Token(c.Password)}, true
		}
		return c, true
	}
	return c, false
}

// ForwardedAddress returns the last address in the forwarding header that is not
// a trusted proxy's, if any. Those further left are the client's own claims.
func ForwardedAddress(header http.Header, proxy config.Proxy) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(strings.Join(header.Values(proxy.Header), ","), ",")) {
		if addr := parseHop(hop); addr.IsValid() && !proxy.Trusted.Contains(addr) {
			return addr
		}
	}
	return netip.Addr{}
}

// parseHop reads an address, with or without a port, or an element of RFC 7239.
func parseHop(hop string) netip.Addr {
	for pair := range strings.SplitSeq(strings.ToLower(hop), ";") {
		text := strings.Trim(strings.TrimPrefix(strings.TrimSpace(pair), "for="), `"`)
		if withPort, err := netip.ParseAddrPort(text); err == nil {
			return ipaddr.Plain(withPort.Addr())
		}
		if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
			return ipaddr.Plain(addr)
		}
	}
	return netip.Addr{}
}
