package logging

import (
	"errors"
	"net"
	"net/url"
	"strings"
)

// Scrub returns an error's text without the peer addresses and URLs that the
// standard library quotes. Every error that is logged passes through it.
func Scrub(err error) string {
	text := err.Error()
	if e, ok := errors.AsType[*url.Error](err); ok {
		text = strings.ReplaceAll(text, e.Error(), e.Op+": "+e.Err.Error())
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op != "listen" {
		text = strings.ReplaceAll(text, e.Error(), e.Op+": "+e.Err.Error())
	}
	return text
}
