package server

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/server/internal/api"
)

const defaultPriority = 3

// A filter lets through the messages that match all that it names.
type filter struct {
	id, text, title string
	priorities      []int // any of them
	tags            []string
}

// filterOf returns nil if the request names nothing, as a phone's does not.
func filterOf(r *api.Request) (*filter, error) {
	// Copies, so that an open stream keeps nothing else of the request.
	value := func(p api.Param) string { return strings.Clone(r.Param(p)) }
	f := filter{id: value(paramID), text: value(paramMessage), title: value(paramTitle), tags: api.SplitList(value(paramTags))}
	if len(strings.Join(f.tags, "")) > maxTags { // no message has so many
		return nil, errTagsLength
	}
	for _, item := range api.SplitList(r.Param(paramPriority)) {
		priority, err := parsePriority(item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(f.priorities, priority) {
			f.priorities = append(f.priorities, priority)
		}
	}
	if f.id+f.text+f.title == "" && f.priorities == nil && f.tags == nil {
		return nil, nil
	}
	return &f, nil
}

func (f *filter) passes(m *broker.Message) bool {
	if f == nil || !m.Event.IsContent() {
		return true
	}
	matches := func(wanted, have string) bool { return wanted == "" || wanted == have }
	return matches(f.id, string(m.ID)) && matches(f.text, m.Text) && matches(f.title, m.Title) &&
		(f.priorities == nil || slices.Contains(f.priorities, cmp.Or(m.Priority, defaultPriority))) &&
		!slices.ContainsFunc(f.tags, func(tag string) bool { return !slices.Contains(m.Tags, tag) })
}
