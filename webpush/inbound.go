// Package webpush reads what a Web Push sender asks of a push service (RFC 8030),
// and writes pushes to browsers (RFC 8291 and 8292). It does no I/O.
//
// An incoming body is opaque, and its VAPID signature is not checked here: only
// autopush tells the server which key an endpoint is bound to.
//
// It is not meant for new use outside this module.
package webpush

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxBody is the size up to which a push service must take a message.
const MaxBody = 4096

// Recognise reports whether a request is Web Push.
func Recognise(h http.Header) bool {
	coding := h.Get("Content-Encoding")
	return h.Get("Ttl") != "" || strings.EqualFold(coding, "aes128gcm") || strings.EqualFold(coding, "aesgcm")
}

// Terms are how a sender wants its message kept.
type Terms struct {
	TTL   time.Duration
	Topic string // the message replaces a stored one that has the same
}

var topicHeader = regexp.MustCompile(`^[-_A-Za-z0-9]{0,32}$`)

// ParseTerms reads the TTL and Topic headers. A missing or longer TTL is maxTTL.
func ParseTerms(h http.Header, maxTTL time.Duration) (Terms, error) {
	terms := Terms{TTL: maxTTL, Topic: h.Get("Topic")}
	if !topicHeader.MatchString(terms.Topic) {
		return Terms{}, errors.New("the Topic header is at most 32 letters, digits, _ and -")
	}
	if text := h.Get("Ttl"); text != "" {
		if strings.Trim(text, "0123456789") != "" {
			return Terms{}, errors.New("the TTL header is a whole number of seconds")
		}
		seconds, _ := strconv.ParseUint(text, 10, 31) // an overflow gives the largest value
		terms.TTL = min(maxTTL, time.Duration(seconds)*time.Second)
	}
	return terms, nil
}

// Accept sets the headers of the 201 for a message that is kept for ttl.
func Accept(h http.Header, location string, ttl time.Duration) {
	h.Set("Location", location)
	h["TTL"] = []string{strconv.FormatInt(int64(ttl/time.Second), 10)} // in the RFC's spelling
}
