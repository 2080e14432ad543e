package topic

import "strings"

// ChannelPath begins the URL path of every autopush channel. A channel's topic is its
// whole path, whose slashes keep it out of every route that takes a topic's name.
const ChannelPath = "v1/push/"

// Channel returns the topic of the autopush channel whose URL ends in a secret.
func Channel(secret string) Name { return Name(ChannelPath + secret) }

// IsChannel reports whether the topic is an autopush channel's.
func (n Name) IsChannel() bool { return strings.HasPrefix(string(n), ChannelPath) }

// ParsePath is Parse for the path of an endpoint's URL, which may be a channel's.
func ParsePath(path string) (Name, error) {
	// An app that was given the server's URL with a trailing slash doubles it.
	path = strings.Trim(path, "/")
	if _, err := Parse(strings.TrimPrefix(path, ChannelPath)); err != nil {
		return "", err
	}
	return Name(path), nil
}
