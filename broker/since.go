package broker

import (
	"errors"
	"strconv"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// Since is a reader's cursor: what it wants replayed. The zero value asks for
// nothing.
type Since struct {
	kind sinceKind
	id   ID
	time int64
}

type sinceKind uint8

const (
	sinceNow sinceKind = iota
	sinceNone
	sinceLatest
	sinceID
	sinceTime
)

// SinceAll replays everything that is stored.
var SinceAll = Since{kind: sinceTime}

// ParseSince reads any of ntfy's forms of the since parameter.
func ParseSince(text string, now time.Time) (Since, error) {
	switch text {
	case "all":
		return SinceAll, nil
	case "latest":
		return Since{kind: sinceLatest}, nil
	case "none":
		return Since{kind: sinceNone}, nil
	}
	if id, ok := ParseID(text); ok {
		return Since{kind: sinceID, id: id}, nil
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Since{kind: sinceTime, time: seconds}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return Since{kind: sinceTime, time: now.Add(-ago).Unix()}, nil
	}
	return Since{}, errors.New("use all, latest, none, a message ID, a Unix time or a duration such as 10m")
}

// missesNoPush reports whether the replay has every stored push that the reader lacks.
func (s Since) missesNoPush() bool { return s.kind == sinceID || s.kind == sinceNone || s == SinceAll }

// ranges turns the cursor into what to ask of the store.
func (s Since) ranges(store Store, topics, endpoints []topic.Name) ([]Range, error) {
	switch s.kind {
	case sinceNone:
		// The Android app says "none" for as long as it has received nothing,
		// so whatever is stored for its endpoints is new to it.
		return each(endpoints, Range{PushesOnly: true}), nil
	case sinceLatest:
		return each(topics, Range{LatestOnly: true}), nil
	case sinceID:
		after, err := store.Locate(s.id)
		return each(topics, Range{After: after}), err
	case sinceTime:
		return each(topics, Range{NotBefore: s.time}), nil
	default:
		return nil, nil
	}
}

func each(topics []topic.Name, r Range) []Range {
	ranges := make([]Range, len(topics))
	for i, name := range topics {
		r.Topic = name
		ranges[i] = r
	}
	return ranges
}
