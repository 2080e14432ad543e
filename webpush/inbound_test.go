package webpush

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestParseTerms(t *testing.T) {
	longest := strings.Repeat("a", 32)
	for _, c := range []struct {
		ttl, topic string
		want       Terms
		refused    string // the header that the error names
	}{
		{want: Terms{TTL: time.Hour}},
		{ttl: "0", topic: "a-Z_9", want: Terms{Topic: "a-Z_9"}},
		{ttl: "060", topic: longest, want: Terms{TTL: time.Minute, Topic: longest}},
		{ttl: "3601", want: Terms{TTL: time.Hour}},
		{ttl: "99999999999999999999", want: Terms{TTL: time.Hour}},
		{ttl: "99999999999999999999x", refused: "TTL"},
		{ttl: "-1", refused: "TTL"},
		{ttl: "1.5", refused: "TTL"},
		{ttl: "1h", refused: "TTL"},
		{topic: longest + "a", refused: "Topic"},
		{topic: "a=", refused: "Topic"},
	} {
		got, err := ParseTerms(http.Header{"Ttl": {c.ttl}, "Topic": {c.topic}}, time.Hour)
		if got != c.want || (err != nil) != (c.refused != "") || err != nil && !strings.Contains(err.Error(), c.refused) {
			t.Errorf("TTL %q, Topic %q: got %+v and error %v, want %+v and a refusal of %q", c.ttl, c.topic, got, err, c.want, c.refused)
		}
	}
}
