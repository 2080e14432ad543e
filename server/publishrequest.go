package server

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/webpush"
)

// A publishRequest is one message on its way from a publisher to the broker, whether
// it came in headers, in the query or as JSON.
type publishRequest struct {
	server *Server
	from   *api.Request
	body   api.Payload
	topic  topic.Name

	// content begins with the parameters that need no parsing. The checks and the body complete it.
	content broker.Content

	// The other parameters, as they were given.
	priority, actions, attach, filename string
	delay, timezone, email, call        string
	template, pollID                    string
	cache, firebase, opaque             bool

	// What the checks and the body have decided.
	ttl      time.Duration
	wait     time.Duration // for a push that has not arrived
	due      time.Time
	replaces string
	mailTo   string
	upload   upload.ID // once the body has been saved as one
}

func (s *Server) newPublishRequest(r *api.Request) *publishRequest {
	pr := &publishRequest{
		server: s, from: r, body: r.Payload(), topic: topic.Name(r.TopicList),
		content: broker.Content{
			Event:      broker.EventMessage,
			SequenceID: cmp.Or(r.Name, r.Param(paramSequence)),
			Text:       strings.ReplaceAll(r.Param(paramMessage), `\n`, "\n"),
			Title:      r.Param(paramTitle),
			Tags:       api.SplitList(r.Param(paramTags)),
			Click:      r.Param(paramClick),
			Icon:       r.Param(paramIcon),
		},
		priority: r.Param(paramPriority),
		actions:  r.Param(paramActions),
		attach:   r.Param(paramAttach),
		filename: r.Param(paramFilename),
		delay:    r.Param(paramDelay),
		timezone: r.Param(paramTimezone),
		email:    r.Param(paramEmail),
		call:     r.Param(paramCall),
		template: r.Param(paramTemplate),
		pollID:   r.Param(paramPollID),
		cache:    r.Flag(paramCache, true),
		firebase: r.Flag(paramFirebase, true),
		opaque:   r.Flag(api.ParamUnifiedPush, false) || webpush.Recognise(r.Header),
	}
	mediaType, _, _ := strings.Cut(r.Param(paramContentType), ";")
	if r.Flag(paramMarkdown, false) || strings.EqualFold(strings.TrimSpace(mediaType), markdownType) {
		pr.content.ContentType = markdownType
	}
	return pr
}

// A publishJSONBody is the body of a request to the root.
type publishJSONBody struct {
	Topic, Message, Title, Click, Icon, Attach, Filename string
	Email, Call, Delay, Timezone, Cache, Firebase        string

	SequenceID string `json:"sequence_id"`
	Priority   int
	Tags       []string
	Actions    []broker.Action
	Markdown   bool
}

// override puts the fields that are given in place of the request's parameters.
// ntfy turns them into headers, and so they may hold encoded words.
func (j *publishJSONBody) override(pr *publishRequest) (err error) {
	if pr.topic, err = topic.Parse(j.Topic); err != nil {
		return api.ErrTopic
	}
	text := strings.NewReader(cmp.Or(j.Message, emptyText))
	pr.body = api.Payload{Reader: text, Length: text.Size()}
	c := &pr.content
	for field, given := range map[*string]string{
		&c.Title: j.Title, &c.Click: j.Click, &c.Icon: j.Icon, &pr.attach: j.Attach, &pr.filename: j.Filename,
		&pr.email: j.Email, &pr.call: j.Call, &pr.delay: j.Delay, &pr.timezone: j.Timezone, &c.SequenceID: j.SequenceID,
	} {
		*field = cmp.Or(api.DecodeHeader(given), *field)
	}
	if j.Priority != 0 {
		pr.priority = strconv.Itoa(j.Priority)
	}
	if len(j.Tags) > 0 {
		c.Tags = api.SplitList(api.DecodeHeader(strings.Join(j.Tags, ",")))
	}
	if len(j.Actions) > 0 {
		c.Actions, pr.actions = j.Actions, ""
	}
	if j.Cache != "" {
		pr.cache = api.IsTrue(j.Cache)
	}
	if j.Firebase != "" {
		pr.firebase = api.IsTrue(j.Firebase)
	}
	if j.Markdown {
		c.ContentType = markdownType
	}
	return nil
}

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
