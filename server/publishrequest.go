package server

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

// An order is what a publisher asks for, unchecked, whether it came in headers,
// in the query or as JSON.
type order struct {
	topic                        topic.Name
	message, title, priority     string
	tags                         []string
	click, icon, attach          string
	filename, actions            string
	delay, timezone, email, call string
	template, sequence, pollID   string
	markdown, cache, opaque      bool
	firebase                     bool

	payload
}

func (r *request) order() *order {
	mediaType, _, _ := strings.Cut(r.param(paramContentType), ";")
	return &order{
		topic:    topic.Name(r.topicList),
		message:  strings.ReplaceAll(r.param(paramMessage), `\n`, "\n"),
		title:    r.param(paramTitle),
		priority: r.param(paramPriority),
		tags:     splitList(r.param(paramTags)),
		click:    r.param(paramClick),
		icon:     r.param(paramIcon),
		attach:   r.param(paramAttach),
		filename: r.param(paramFilename),
		actions:  r.param(paramActions),
		delay:    r.param(paramDelay),
		timezone: r.param(paramTimezone),
		email:    r.param(paramEmail),
		call:     r.param(paramCall),
		template: r.param(paramTemplate),
		sequence: cmp.Or(r.name, r.param(paramSequence)),
		pollID:   r.param(paramPollID),
		markdown: r.flag(paramMarkdown, false) || strings.EqualFold(strings.TrimSpace(mediaType), "text/markdown"),
		cache:    r.flag(paramCache, true),
		firebase: r.flag(paramFirebase, true),
		opaque:   r.flag(paramUnifiedPush, false) || webpush.Recognise(r.Header),

		payload: r.payload(),
	}
}

// A jsonOrder is the body of a request to the root.
type jsonOrder struct {
	Topic, Message, Title, Click, Icon, Attach, Filename string
	Email, Call, Delay, Timezone, Cache, Firebase        string

	SequenceID string `json:"sequence_id"`
	Priority   int
	Tags       []string
	Actions    []broker.Action
	Markdown   bool
}

var errTopic = apiError{code: 40009, text: "invalid request: " + topic.ErrName.Error()}

// override puts the fields that are given in place of the request's parameters.
// ntfy turns them into headers, and so they may hold encoded words.
func (j *jsonOrder) override(o *order) (err error) {
	if o.topic, err = topic.Parse(j.Topic); err != nil {
		return errTopic
	}
	text := strings.NewReader(cmp.Or(j.Message, emptyText))
	o.payload = payload{text, text.Size()}
	for field, given := range map[*string]string{
		&o.title: j.Title, &o.click: j.Click, &o.icon: j.Icon, &o.attach: j.Attach, &o.filename: j.Filename,
		&o.email: j.Email, &o.call: j.Call, &o.delay: j.Delay, &o.timezone: j.Timezone, &o.sequence: j.SequenceID,
	} {
		*field = cmp.Or(decodeHeader(given), *field)
	}
	if j.Priority != 0 {
		o.priority = strconv.Itoa(j.Priority)
	}
	if len(j.Tags) > 0 {
		o.tags = splitList(decodeHeader(strings.Join(j.Tags, ",")))
	}
	if len(j.Actions) > 0 {
		actions, _ := json.Marshal(j.Actions)
		o.actions = string(actions)
	}
	if j.Cache != "" {
		o.cache = isTrue(j.Cache)
	}
	if j.Firebase != "" {
		o.firebase = isTrue(j.Firebase)
	}
	o.markdown = o.markdown || j.Markdown
	return nil
}
