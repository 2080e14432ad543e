package server

import (
	"strings"

	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	paramMessage     = api.NewParam("x-message", "message", "m")
	paramTitle       = api.NewParam("x-title", "title", "t")
	paramPriority    = api.NewParam("x-priority", "priority", "prio", "p")
	paramTags        = api.NewParam("x-tags", "tags", "tag", "ta")
	paramClick       = api.NewParam("x-click", "click")
	paramIcon        = api.NewParam("x-icon", "icon")
	paramAttach      = api.NewParam("x-attach", "attach", "a")
	paramFilename    = api.NewParam("x-filename", "filename", "file", "f")
	paramActions     = api.NewParam("x-actions", "actions", "action")
	paramMarkdown    = api.NewParam("x-markdown", "markdown", "md")
	paramContentType = api.NewParam("content-type", "content_type")
	paramDelay       = api.NewParam("x-delay", "delay", "x-at", "at", "x-in", "in")
	paramTimezone    = api.NewParam("x-timezone", "timezone")
	paramEmail       = api.NewParam("x-email", "x-e-mail", "email", "e-mail", "mail", "e")
	paramCall        = api.NewParam("x-call", "call")
	paramCache       = api.NewParam("x-cache", "cache")
	paramFirebase    = api.NewParam("x-firebase", "firebase")
	paramTemplate    = api.NewParam("x-template", "template", "tpl")
	paramSequence    = api.NewParam("x-sequence-id", "sequence-id", "sid")
	paramPollID      = api.NewParam("x-poll-id", "poll-id")

	paramPoll       = api.NewParam("x-poll", "poll", "po")
	paramSince      = api.NewParam("x-since", "since", "si")
	paramScheduled  = api.NewParam("x-scheduled", "scheduled", "sched")
	paramWakeDevice = api.NewParam("x-wake-device", "wake-device")
	paramID         = api.NewParam("x-id", "id")
)

var (
	errPriority = api.Error{Code: 40007, Text: "invalid priority parameter: use 1 to 5, or min, low, default, high, max or urgent"}
	priorities  = map[string]int{
		"": 0, "1": 1, "min": 1, "2": 2, "low": 2, "3": 3, "default": 3, "4": 4, "high": 4, "5": 5, "max": 5, "urgent": 5,
	}
)

// parsePriority returns 0 for none.
func parsePriority(text string) (int, error) {
	priority, known := priorities[strings.ToLower(strings.TrimSpace(text))]
	if !known {
		return 0, errPriority
	}
	return priority, nil
}
