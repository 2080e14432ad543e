package wire

import (
	"encoding/base64"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

const kindTrigger = 446

// A Trigger asks a server to wake devices.
type Trigger struct {
	Dialect Dialect
	Chunks  [][]byte // sealed tokens and padding
}

// Event returns the trigger as a rumour of this moment.
func (t Trigger) Event() nostr.Event {
	return nostr.Event{
		Kind: kindTrigger, CreatedAt: time.Now().Unix(), Tags: formats[t.Dialect].tags,
		Content: base64.StdEncoding.EncodeToString(slices.Concat(t.Chunks...)),
	}
}

// ParseTrigger tells the dialect by the tags and the length, with no cryptography.
func ParseTrigger(rumor nostr.Event) (Trigger, bool) {
	if rumor.Kind != kindTrigger {
		return Trigger{}, false
	}
	for _, d := range dialectsTagged(rumor.Tags) {
		f := formats[d]
		if len(rumor.Content) > base64.StdEncoding.EncodedLen(f.mostChunks*f.size) {
			continue
		}
		if content, ok := nostr.DecodeBase64(rumor.Content); ok && len(content) > 0 && len(content)%f.size == 0 {
			return Trigger{d, slices.Collect(slices.Chunk(content, f.size))}, true
		}
	}
	return Trigger{}, false
}

func dialectsTagged(tags [][]string) []Dialect {
	are := func(want ...[]string) bool { return slices.EqualFunc(tags, want, slices.Equal) }
	switch version, encoding := mip05Tags[0], mip05Tags[1]; {
	case are(formats[PushV1].tags...):
		return []Dialect{PushV1}
	case are(version), are(version, encoding), are(encoding, version):
		return []Dialect{MIP05, Draft}
	case are():
		return []Dialect{Draft}
	}
	return nil
}
