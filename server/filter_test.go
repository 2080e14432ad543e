package server

import (
	"strings"
	"testing"
)

func TestFilterMayNameAsManyTagsAsAMessage(t *testing.T) {
	t.Parallel()
	f, tags := newFixture(t), strings.Repeat("a,", maxTags)
	f.get("/news/json?poll=1&tags=" + tags).expect(200)
	f.get("/news/json?poll=1&tags=" + tags + "a").expect(errTagsLength.Code)
}
