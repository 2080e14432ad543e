package e2e

import (
	"fmt"
	"strings"
	"testing"
)

const nobodyExempt = "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS="

func TestNtfyLimits(t *testing.T) {
	for code, settings := range map[int][]string{
		42901: {nobodyExempt, "NTFY_VISITOR_REQUEST_LIMIT_BURST=3", "NTFY_VISITOR_REQUEST_LIMIT_REPLENISH=1h"},
		42904: {nobodyExempt, "NTFY_GLOBAL_TOPIC_LIMIT=3"},
		42908: {nobodyExempt, "NTFY_VISITOR_MESSAGE_DAILY_LIMIT=3"},
	} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			d := newDuet(t, 4, settings...)
			for _, topic := range []string{"a", "b", "c"} {
				d.same("POST /"+topic, "")
			}
			d.refused(code, "POST /d", "")
		})
	}
}

func TestNtfyStreamAndBandwidthLimits(t *testing.T) {
	d := newDuet(t, 6, nobodyExempt, withUploads, "NTFY_VISITOR_SUBSCRIPTION_LIMIT=1", "NTFY_VISITOR_ATTACHMENT_DAILY_BANDWIDTH_LIMIT=10k")
	d.follow("/news/json", "\n")()
	d.refused(42903, "GET /news/json", "")

	download := "GET /file/" + d.same("PUT /files", strings.Repeat("a", 4096)).alias("file")
	d.same(download, "")
	d.refused(42905, download, "")
	d.refused(41301, "PUT /files", strings.Repeat("a", 4096))
}

// Mail goes out after the answer, so nothing has to listen for it.
func TestNtfyMailLimits(t *testing.T) {
	d := newDuet(t, 5, nobodyExempt,
		"NTFY_SMTP_SENDER_ADDR="+freeAddress(t), "NTFY_SMTP_SENDER_FROM=push@example.org", "NTFY_VISITOR_EMAIL_LIMIT_BURST=2")
	d.refused(40003, "POST /news?e=ada@example.org&in=1h", "")
	d.refused(40050, "POST /news?e=ada", "")
	d.same("POST /news?e=ada@example.org", "")
	d.same("POST /", `{"topic":"news","email":"ada@example.org"}`)
	d.refused(42902, "POST /news?e=ada@example.org", "")
}
