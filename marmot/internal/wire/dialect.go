// Package wire has the formats that Marmot's clients and its notification server
// share: the sealed token and the trigger, in each dialect.
package wire

import (
	"errors"
	"strings"
)

// A Dialect is one generation of the protocol.
type Dialect string

// The dialects, newest first.
const (
	PushV1 Dialect = "marmot-push-v1"
	MIP05  Dialect = "mip05-1084"
	Draft  Dialect = "mip05-280"
)

const mip05Version = "mip05-v1"

// A format is all that differs between dialects.
type format struct {
	size, mostChunks int
	salt, info       string
	tags             [][]string // that a sender writes
}

var mip05Tags = [][]string{{"v", mip05Version}, {"encoding", "base64"}}

var formats = map[Dialect]format{
	PushV1: {1084, 32, "marmot-push-token-v1", "marmot-push-token-encryption", [][]string{{"v", string(PushV1)}}},
	MIP05:  {1084, 32, mip05Version, "mip05-token-encryption", mip05Tags},
	Draft:  {280, 100, mip05Version, "mip05-token-encryption", mip05Tags},
}

// ParseDialect reads a dialect's name.
func ParseDialect(text string) (Dialect, error) {
	if d := Dialect(strings.ToLower(text)); d.TokenSize() > 0 {
		return d, nil
	}
	return "", errors.New("the dialects are marmot-push-v1, mip05-1084 and mip05-280")
}

// TokenSize returns the bytes in a sealed token, or 0 if d is no dialect.
func (d Dialect) TokenSize() int { return formats[d].size }
