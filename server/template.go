package server

import (
	"context"
	"errors"
	"time"

	"github.com/tacet-push/tacet/server/internal/template"
)

const (
	maxTemplateData  = 128 << 10
	maxRenders       = 4 // requests whose templates run at once
	maxQueuedRenders = 256
	maxRenderWait    = 25 * time.Second
)

var (
	errTemplateOutput = apiError{code: 40041, text: "invalid request: the template's message or title is longer than message-size-limit"}
	errTemplatesBusy  = apiError{code: 50392, text: "too many templates are waiting to run; try again", retryAfter: 5 * time.Second}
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

// applyTemplate makes the message, title and priority from a JSON body.
func (s *Server) applyTemplate(r *request, d *draft) error {
	data, err := d.readWhole(max(maxTemplateData, s.config.MessageSizeLimit)-1, errJSONTooLarge)
	if err != nil {
		return err
	}
	sources, err := s.templateSources(d)
	if err != nil {
		return templateError(err, "")
	}
	waiting, cancel := context.WithTimeout(r.Context(), maxRenderWait)
	defer cancel()
	leave, ok := s.renders.Enter(waiting, r.visitor.Payer())
	if !ok {
		return errTemplatesBusy
	}
	defer leave()
	var priority string // as in ntfy, a named template does not fall back on the parameter
	for _, part := range []struct {
		name         string
		source, text *string
	}{
		{"message", sources.Message, &d.Text},
		{"title", sources.Title, &d.Title},
		{"priority", sources.Priority, &priority},
	} {
		if part.source == nil {
			continue
		}
		if *part.text, err = template.Render(r.Context(), *part.source, data); err != nil {
			return templateError(err, part.name)
		}
	}
	if int64(max(len(d.Text), len(d.Title))) > s.config.MessageSizeLimit {
		return errTemplateOutput
	}
	return d.checkHeading(priority)
}

func (s *Server) templateSources(d *draft) (template.Sources, error) {
	if !isTrue(d.template) {
		return template.Load(s.config.TemplateDir, d.template)
	}
	sources := template.Sources{Message: &d.message} // even if empty, so that the body is checked
	if d.title != "" {
		sources.Title = &d.title
	}
	if d.priority != "" {
		sources.Priority = &d.priority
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
			return apiError{code: code, text: text}
		}
	}
	return err
}
