package server

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // a container or a small box may have no zone files

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/parse/timephrase"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/server/action"
)

const (
	minDelay     = 10 * time.Second
	maxTitle     = 1024
	maxTags      = 512
	maxFilename  = 1024
	markdownType = "text/markdown"
)

var (
	errDelayUncached = apiError{code: 40002, text: "a delayed message must be cached"}
	errDelayMail     = apiError{code: 40003, text: "a delayed message cannot be mailed"}
	errDelay         = apiError{code: 40004, text: "invalid delay parameter"}
	errDelayShort    = apiError{code: 40005, text: "invalid delay parameter: the least is 10 seconds"}
	errDelayLong     = apiError{code: 40006, text: "invalid delay parameter: it is beyond message-delay-limit"}
	errAttachURL     = apiError{code: 40013, text: "invalid request: an attachment's URL begins with http:// or https://"}
	errActions       = apiError{code: 40018, text: "invalid request: actions invalid"}
	errIconURL       = apiError{code: 40021, text: "invalid request: an icon's URL begins with http:// or https://"}
	errNoCalls       = apiError{code: 40032, text: "invalid request: this server makes no phone calls"}
	errSequence      = apiError{code: 40049, text: "invalid request: a sequence ID is 1 to 64 letters, digits, _ and -"}
	errTitleLength   = apiError{code: 40057, text: "invalid request: the title is longer than 1024 bytes"}
	errTagsLength    = apiError{code: 40058, text: "invalid request: the tags are longer than 512 bytes"}
	errTimezone      = apiError{code: 40059, text: "invalid request: a time zone has a name like Europe/Berlin"}
	errFilename      = apiError{code: 40000, text: "invalid request: the file name is longer than 1024 bytes"}
)

// A draft is an order on its way to being a message.
type draft struct {
	*order
	broker.Content
	ttl      time.Duration
	due      time.Time
	replaces string
	mailTo   string
	upload   upload.ID // once the body has been saved as one
}

// checkOrder fills in all that does not depend on the body.
func (s *Server) checkOrder(r *request, d *draft) (err error) {
	d.Content = broker.Content{
		Event: broker.EventMessage, SequenceID: d.sequence, Text: d.message, Title: d.title, Tags: d.tags, Click: d.click, Icon: d.icon,
	}
	if d.markdown {
		d.ContentType = markdownType
	}
	if d.cache {
		d.ttl = s.budgets.Quota(r.visitor.User()).MessageExpiry
	}
	switch {
	case d.sequence != "" && !isTopic(d.sequence):
		return errSequence
	case d.attach != "" && !isWebURL(d.attach):
		return errAttachURL
	case d.icon != "" && !isWebURL(d.icon):
		return errIconURL
	case len(d.filename) > maxFilename:
		return errFilename
	case len(strings.Join(d.tags, "")) > maxTags:
		return errTagsLength
	case d.attach != "":
		d.Attachment = &broker.Attachment{URL: d.attach, Name: cmp.Or(d.filename, lastSegment(d.attach), "attachment")}
	}
	if d.mailTo, err = s.mailRecipient(r.visitor, d.email); err != nil {
		return err
	}
	if d.call != "" {
		return errNoCalls
	}
	if !d.templated() { // or else these are still templates
		if err := d.checkHeading(d.priority); err != nil {
			return err
		}
	}
	if err := s.checkDelay(d); err != nil {
		return err
	}
	if d.Actions, err = action.Parse(d.actions); err != nil {
		return errActions.because(err)
	}
	return nil
}

func (d *draft) templated() bool {
	return d.template != "" && !isFalse(d.template) && !d.opaque && d.attach == "" && d.filename == ""
}

func (d *draft) checkHeading(priority string) (err error) {
	if len(d.Title) > maxTitle {
		return errTitleLength
	}
	d.Priority, err = parsePriority(priority)
	return err
}

func (s *Server) checkDelay(d *draft) (err error) {
	switch {
	case d.delay == "":
		return nil
	case d.ttl == 0:
		return errDelayUncached
	case d.mailTo != "":
		return errDelayMail
	}
	zone, err := time.LoadLocation(cmp.Or(d.timezone, "Local"))
	if err != nil {
		return errTimezone
	}
	now := time.Now().In(zone)
	switch d.due, err = timephrase.Parse(d.delay, now); {
	case err != nil:
		return errDelay.because(err)
	case d.due.Unix() < now.Add(minDelay).Unix():
		return errDelayShort
	case d.due.Unix() > now.Add(s.config.MessageDelayLimit).Unix():
		return errDelayLong
	}
	return nil
}

func isWebURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

func lastSegment(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	if name := path.Base(u.Path); name != "." && name != "/" {
		return name
	}
	return ""
}

// dropNULs removes what would cut a text short in a shell or a C program. A push is not text.
func (d *draft) dropNULs() {
	drop := func(text *string) { *text = strings.ReplaceAll(*text, "\x00", "") }
	if !d.opaque {
		drop(&d.Text)
	}
	drop(&d.Title)
	drop(&d.Click)
	drop(&d.Icon)
	for i := range d.Tags {
		drop(&d.Tags[i])
	}
	if d.Attachment != nil {
		drop(&d.Attachment.Name)
		drop(&d.Attachment.URL)
	}
}

func (d *draft) publication() *broker.Publication {
	d.dropNULs()
	if d.Text == "" {
		d.Text = emptyText
		if d.Attachment != nil && !d.opaque {
			d.Text = "You received a file: " + d.Attachment.Name
		}
	}
	return &broker.Publication{Message: broker.NewMessage(d.topic, d.Content), TTL: d.ttl, Due: d.due, Replaces: d.replaces, NoFirebase: !d.firebase}
}
