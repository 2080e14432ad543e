package browser

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/webpush"
)

func FuzzEveryNoticeHasOneSize(f *testing.F) {
	for _, text := range []string{"", "short", strings.Repeat("a", 2500), strings.Repeat("<", 5000), strings.Repeat("🎉", 5000)} {
		f.Add(text, "")
		f.Add(text, text)
	}
	base, _ := origin.Parse("https://" + strings.Repeat("a", 253))
	recipient, err := webpush.ParseRecipient("BCVxsr7N/eNgVRqvHtD0zTZsEc6+VV+JvLexhqUzORcxaOzi6+AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4=", "BTBZMqHH6r4Tts7J_aSIgg")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		n := noticeOf(base, broker.NewMessage("news", broker.Content{Event: broker.EventMessage, Text: text, Title: other, Click: other, Tags: []string{other, "bell"}}))
		var got struct{ Message broker.Content }
		if err := json.Unmarshal(n, &got); err != nil {
			t.Fatal(err)
		}
		kept := strings.TrimSuffix(got.Message.Text, "…")
		if utf8.ValidString(text) && (!strings.HasPrefix(text, kept) || len(kept) < min(len(text)-len("…"), 100)) {
			t.Errorf("the text became %q", got.Message.Text)
		}
		if body, err := recipient.Encrypt(n); err != nil || len(body) != 2816 {
			t.Errorf("got %d bytes, %v", len(body), err)
		}
	})
}
