package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/template"
)

const (
	maxTemplateData  = 128 << 10
	maxRenders       = 4 // requests whose templates run at once
	maxQueuedRenders = 256
	maxRenderWait    = 25 * time.Second
)

var (
	errTemplateOutput = api.Error{Code: 40041, Text: "invalid request: the template's message or title is longer than message-size-limit"}
	errTemplatesBusy  = api.Error{Code: 50392, Text: "too many templates are waiting to run; try again", RetryAfter: 5 * time.Second}
)

var templateCodes = map[error]int{
	template.ErrData:     40042,
	template.ErrSyntax:   40043,
	template.ErrBanned:   40044,
	template.ErrFailed:   40045,
	template.ErrNotFound: 40047,
	template.ErrFile:     40048,
	template.ErrTooSlow:  40055,
	template.ErrTooLong:  40056,
}

// applyTemplate makes the message, title, priority and sequence ID from a JSON body.
func (pr *publishRequest) applyTemplate() error {
	s := pr.server
	data, err := pr.body.ReadWhole(max(maxTemplateData, s.Config().MessageSizeLimit)-1, api.ErrJSONTooLarge)
	if err != nil {
		return err
	}
	sources, err := pr.templateSources()
	if err != nil {
		return templateError(err, "")
	}
	waiting, cancel := context.WithTimeout(pr.from.Context(), maxRenderWait)
	defer cancel()
	leave, ok := s.renders.Enter(waiting, pr.from.Visitor.Payer())
	if !ok {
		return errTemplatesBusy
	}
	defer leave()
	data = pr.body.Decode(data)
	var priority, sequence string
	for _, part := range []struct {
		name         string
		source, text *string
	}{
		{"message", sources.Message, &pr.content.Text},
		{"title", sources.Title, &pr.content.Title},
		{"priority", sources.Priority, &priority},
		{"sequence-id", sources.SequenceID, &sequence},
	} {
		if part.source == nil {
			continue
		}
		if *part.text, err = template.Render(pr.from.Context(), *part.source, data); err != nil {
			return templateError(err, part.name)
		}
	}
	if int64(max(len(pr.content.Text), len(pr.content.Title))) > s.Config().MessageSizeLimit {
		return errTemplateOutput
	}
	if !api.IsTrue(pr.template) { // or else the parameter was the template
		priority = cmp.Or(priority, pr.priority)
	}
	if sequence != "" && !api.IsTopic(sequence) {
		return errSequence
	}
	pr.content.SequenceID = cmp.Or(pr.content.SequenceID, sequence)
	return pr.checkHeading(priority)
}

func (pr *publishRequest) templateSources() (template.Sources, error) {
	if !api.IsTrue(pr.template) {
		return template.Load(pr.server.config.TemplateDir, pr.template)
	}
	sources := template.Sources{Message: &pr.content.Text} // even if empty, so that the body is checked
	if pr.content.Title != "" {
		sources.Title = &pr.content.Title
	}
	if pr.priority != "" {
		sources.Priority = &pr.priority
	}
	return sources, nil
}

// templateError names the part of the message whose template is at fault, if any is.
func templateError(err error, part string) error {
	text := "invalid request: " + err.Error()
	if part != "" && !errors.Is(err, template.ErrData) {
		text += " (in the " + part + ")"
	}
	for kind, code := range templateCodes {
		if errors.Is(err, kind) {
			return api.Error{Code: code, Text: text}
		}
	}
	return err
}
