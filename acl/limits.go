package acl

import (
	"math"
	"time"

	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// perDay returns how many uses a day earns.
func perDay(r ratelimit.Rate) int {
	if r.Replenish == 0 {
		return math.MaxInt
	}
	return int(min(day/r.Replenish, math.MaxInt32))
}

// Limits are the operator's budgets.
type Limits struct {
	// A visitor is a user, or nobody, at one network of these sizes.
	Grouping ipaddr.Grouping
	Exempt   ipaddr.Ranges

	Requests      ratelimit.Rate // by a visitor
	NewTopics     ratelimit.Rate // by a visitor; a burst of 0 turns it off
	DailyMessages int            // by a visitor; 0 derives it from Requests
	Subscriptions int            // open at once, by a visitor
	Topics        int            // in use on the server, endpoints aside

	Emails        ratelimit.Rate // by a visitor
	MessageExpiry time.Duration
	Attachments   AttachmentQuota

	EndpointPushes        ratelimit.Rate // to one endpoint
	UnreadPushes          ratelimit.Rate // by one sender to endpoints never yet read
	FirstReads            ratelimit.Rate // of endpoints, by one account
	EndpointSubscriptions int            // open at once on endpoints, by one account
}

// A Limit names a budget.
type Limit string

// The budgets that can run out.
const (
	LimitRequests       Limit = "requests"
	LimitDailyMessages  Limit = "daily messages"
	LimitSubscriptions  Limit = "open subscriptions"
	LimitTopics         Limit = "topics on the server"
	LimitNewTopics      Limit = "new topics"
	LimitEmails         Limit = "mails"
	LimitBandwidth      Limit = "bytes transferred today"
	LimitSignUps        Limit = "new accounts"
	LimitLogins         Limit = "failed logins"
	LimitEndpointPushes Limit = "pushes to this endpoint"
	LimitUnreadPushes   Limit = "pushes to endpoints that were never read"
	LimitFirstReads     Limit = "first reads of endpoints"
)

// A LimitError says which budget has run out, and when to try again.
type LimitError struct {
	Limit      Limit
	RetryAfter time.Duration
	Blameless  bool // others may have spent the budget, or it is an endpoint's
}

func (e *LimitError) Error() string { return "too many " + string(e.Limit) }
