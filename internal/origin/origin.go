// Package origin compares URLs by scheme, host and port, never as text.
package origin

import (
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// An Origin is the scheme, host and port of an HTTP URL in one spelling, so
// that == compares two. The zero value means none.
type Origin struct {
	scheme, host string
	port         uint16
}

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

// Parse reads a URL that is an origin and nothing more, trailing slashes aside.
func Parse(s string) (Origin, error) {
	u, err := url.Parse(s)
	if err != nil {
		return Origin{}, errors.New("not a URL like https://push.example.org")
	}
	o, err := Of(u)
	if err == nil && (strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" || u.User != nil) {
		return Origin{}, errors.New("only a scheme, a host and a port may be given, with no path, query or login")
	}
	return o, err
}

// Of returns the origin of an http or https URL.
func Of(u *url.URL) (Origin, error) {
	o := Origin{u.Scheme, strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), defaultPorts[u.Scheme]}
	if o.port == 0 || o.host == "" {
		return Origin{}, errors.New("it must be http:// or https:// and then a host")
	}
	if addr, err := netip.ParseAddr(o.host); err == nil && addr.Is6() {
		o.host = "[" + addr.String() + "]"
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return Origin{}, errors.New("the port must be from 1 to 65535")
		}
		o.port = uint16(port)
	}
	return o, nil
}

// IsZero reports whether no origin is set.
func (o Origin) IsZero() bool { return o == Origin{} }

// Host returns the host as a URL has it: an IPv6 address is in brackets.
func (o Origin) Host() string { return o.host }

// Port returns the port, also where it is the default.
func (o Origin) Port() uint16 { return o.port }

// Secure reports whether the scheme is https.
func (o Origin) Secure() bool { return o.scheme == "https" }

// String returns the URL with no trailing slash and no default port.
func (o Origin) String() string {
	switch {
	case o.IsZero():
		return ""
	case o.port == defaultPorts[o.scheme]:
		return o.scheme + "://" + o.host
	}
	return o.scheme + "://" + o.host + ":" + strconv.Itoa(int(o.port))
}
