package client

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Login is the value of an Authorization header. The zero value is anonymous.
type Login string

// Password returns a user's login.
func Password(user, password string) Login {
	return Login("Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

// Token returns the login for an access token.
func Token(token string) Login { return Login("Bearer " + strings.TrimSpace(token)) }

// A Host is a server, or a place on one. The zero value means none.
type Host struct {
	url    url.URL
	origin origin.Origin
	socket string // if set, it is dialled in place of the URL's host
}

// ParseHost reads an http or https URL. Its error does not quote the URL.
func ParseHost(text string) (Host, error) {
	u, err := url.Parse(text)
	if err != nil {
		return Host{}, errors.New("not a URL like https://push.example.org")
	}
	o, err := origin.Of(u)
	if err != nil {
		return Host{}, err
	}
	return Host{url: *u, origin: o}, nil
}

// UnixHost returns the server that listens on a Unix socket.
func UnixHost(socket string) Host {
	return Host{url: url.URL{Scheme: "http", Host: "localhost"}, socket: socket}
}

// IsZero reports whether no host is set.
func (h Host) IsZero() bool { return h == Host{} }

// String names the server, and neither a topic nor a login.
func (h Host) String() string { return cmp.Or(h.socket, h.origin.String()) }

// A Target is a topic on a server, and who to be there.
type Target struct {
	Host
	Login Login
}

// Target finds a topic that is given as a name, as host/name or as a URL. With no
// login it takes the default one, but only on the default host.
func (c *Config) Target(address string, login Login) (Target, error) {
	host, err := locate(address, c.Host)
	if err != nil {
		return Target{}, err
	}
	if login == "" && host.origin == c.Host.origin && host.url.User == nil {
		login = c.login
	}
	return Target{host, login}, nil
}

func locate(address string, home Host) (Host, error) {
	if !strings.Contains(address, "/") {
		for name := range strings.SplitSeq(address, ",") {
			if _, err := topic.Parse(name); err != nil {
				return Host{}, fmt.Errorf("%w; for another server write HOST/TOPIC", err)
			}
		}
		home.url = *home.url.JoinPath(address)
		return home, nil
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	host, err := ParseHost(address)
	if err != nil {
		return Host{}, fmt.Errorf("the topic's URL: %w", err)
	}
	return host, nil
}
