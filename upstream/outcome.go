package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// A Class is what became of a try, or why a wake had none.
type Class string

// The classes.
const (
	Sent    Class = "sent"    // accepted, which is not yet delivered
	Dead    Class = "dead"    // the destination is retired
	Suspect Class = "suspect" // it looks dead, as one wrong setting makes all look
	Reauth  Class = "reauth"  // the sender has given up its credential; one more try
	Later   Class = "later"   // tried again after a back-off
	Config  Class = "config"  // the operator must act
	Bug     Class = "bug"     // the request was malformed

	Coalesced  Class = "coalesced"  // another wake stands for it
	Suppressed Class = "suppressed" // its destination is refused, or no longer wants it
	Dropped    Class = "dropped"    // there was no room or no time left for it
)

const (
	firstBackOff   = 2 * time.Second
	longestBackOff = 15 * time.Minute
)

// An Outcome is what came of one try.
type Outcome struct {
	Class  Class
	Reason string // goes to the log, so it quotes neither the request nor the answer

	wait      time.Duration // for Later: the least that the upstream asks for
	firstWait time.Duration // for Later: where the back-off begins, if later than usual
	everyone  bool          // for Later: the whole upstream pauses, not only this destination
	since     time.Time     // for Dead: when the destination died, if known
}

// backOff returns the wait after so many failures in a row.
func (o Outcome) backOff(failures int) time.Duration {
	least := min(max(o.firstWait, firstBackOff/2)<<min(failures-1, 16), longestBackOff/2)
	return max(o.wait, least) + rand.N(least)
}

var reasonWord = regexp.MustCompile(`^[A-Za-z_]{1,40}$`)

// Answered classifies an answer by its status alone. The word is the upstream's
// name for the reason, and is left out unless it looks like one.
func Answered(response *http.Response, word string) Outcome {
	status := response.StatusCode
	o := Outcome{Class: Config, Reason: "status " + strconv.Itoa(status), wait: lenient.RetryAfter(response.Header.Get("Retry-After"))}
	if reasonWord.MatchString(word) {
		o.Reason += ", " + word
	}
	switch {
	case status/100 == 2:
		o.Class = Sent
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		o.Class = Later
	}
	return o
}

// Unanswered is the outcome of a failed exchange. It puts the error in words of
// its own, since net/http quotes the URL, and so the device token.
func Unanswered(err error) Outcome {
	o := Outcome{Class: Later, Reason: "the connection failed"}
	op, _ := errors.AsType[*net.OpError](err)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		o.Reason = "its certificate is not trusted"
	} else if op != nil && strings.HasPrefix(op.Op, "socks") {
		o.Reason = "upstream-proxy made no connection"
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		o.Reason = "its name does not resolve"
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		o.Reason = "the connection was refused"
	} else if errors.Is(err, context.DeadlineExceeded) {
		o.Reason = "it did not answer in time"
	}
	return o
}
