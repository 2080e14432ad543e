package server

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // a container or a small box may have no zone files

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/parse/timephrase"
	"github.com/tacet-push/tacet/server/action"
	"github.com/tacet-push/tacet/server/internal/api"
)

const (
	minDelay     = 10 * time.Second
	maxTitle     = 1024
	maxTags      = 512
	maxFilename  = 1024
	markdownType = "text/markdown"
)

var (
	errDelayUncached = api.Error{Code: 40002, Text: "a delayed message must be cached"}
	errDelayMail     = api.Error{Code: 40003, Text: "a delayed message cannot be mailed"}
	errDelay         = api.Error{Code: 40004, Text: "invalid delay parameter"}
	errDelayShort    = api.Error{Code: 40005, Text: "invalid delay parameter: the least is 10 seconds"}
	errDelayLong     = api.Error{Code: 40006, Text: "invalid delay parameter: it is beyond message-delay-limit"}
	errAttachURL     = api.Error{Code: 40013, Text: "invalid request: an attachment's URL begins with http:// or https://"}
	errActions       = api.Error{Code: 40018, Text: "invalid request: actions invalid"}
	errIconURL       = api.Error{Code: 40021, Text: "invalid request: an icon's URL begins with http:// or https://"}
	errNoCalls       = api.Error{Code: 40032, Text: "invalid request: this server makes no phone calls"}
	errSequence      = api.Error{Code: 40049, Text: "invalid request: a sequence ID is 1 to 64 letters, digits, _ and -"}
	errTitleLength   = api.Error{Code: 40057, Text: "invalid request: the title is longer than 1024 bytes"}
	errTagsLength    = api.Error{Code: 40058, Text: "invalid request: the tags are longer than 512 bytes"}
	errTimezone      = api.Error{Code: 40059, Text: "invalid request: a time zone has a name like Europe/Berlin"}
	errFilename      = api.Error{Code: 40000, Text: "invalid request: the file name is longer than 1024 bytes"}
)

// checkParams checks the parameters, and fills in all that does not depend on the body.
func (pr *publishRequest) checkParams() (err error) {
	if pr.cache {
		pr.ttl = pr.server.budgets.Quota(pr.from.Visitor.User()).MessageExpiry
	}
	switch {
	case pr.content.SequenceID != "" && !api.IsTopic(pr.content.SequenceID):
		return errSequence
	case pr.attach != "" && !isWebURL(pr.attach):
		return errAttachURL
	case pr.content.Icon != "" && !isWebURL(pr.content.Icon):
		return errIconURL
	case len(pr.filename) > maxFilename:
		return errFilename
	case len(strings.Join(pr.content.Tags, "")) > maxTags:
		return errTagsLength
	case pr.attach != "":
		pr.content.Attachment = &broker.Attachment{URL: pr.attach, Name: cmp.Or(pr.filename, lastSegment(pr.attach), "attachment")}
	}
	if pr.mailTo, err = pr.server.outbox.Recipient(pr.from.Visitor, pr.email); err != nil {
		return err
	}
	if pr.call != "" {
		return errNoCalls
	}
	if !pr.templated() { // or else these are still templates
		if err := pr.checkHeading(pr.priority); err != nil {
			return err
		}
	}
	if err := pr.checkDelay(); err != nil {
		return err
	}
	if pr.actions != "" {
		pr.content.Actions, err = action.Parse(pr.actions)
	} else {
		err = action.Prepare(pr.content.Actions) // those of a JSON body, if any
	}
	if err != nil {
		return errActions.Because(err)
	}
	return nil
}

func (pr *publishRequest) templated() bool {
	return pr.template != "" && !api.IsFalse(pr.template) && !pr.opaque && pr.attach == "" && pr.filename == ""
}

func (pr *publishRequest) checkHeading(priority string) (err error) {
	if len(pr.content.Title) > maxTitle {
		return errTitleLength
	}
	pr.content.Priority, err = parsePriority(priority)
	return err
}

func (pr *publishRequest) checkDelay() (err error) {
	switch {
	case pr.delay == "":
		return nil
	case pr.ttl == 0:
		return errDelayUncached
	case pr.mailTo != "":
		return errDelayMail
	}
	zone, err := time.LoadLocation(cmp.Or(pr.timezone, "Local"))
	if err != nil {
		return errTimezone
	}
	now := time.Now().In(zone)
	switch pr.due, err = timephrase.Parse(pr.delay, now); {
	case err != nil:
		return errDelay.Because(err)
	case pr.due.Unix() < now.Add(minDelay).Unix():
		return errDelayShort
	case pr.due.Unix() > now.Add(pr.server.Config().MessageDelayLimit).Unix():
		return errDelayLong.Because(fmt.Errorf("the most is %s", pr.server.Config().MessageDelayLimit))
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
func (pr *publishRequest) dropNULs() {
	drop := func(text *string) { *text = strings.ReplaceAll(*text, "\x00", "") }
	if !pr.opaque {
		drop(&pr.content.Text)
	}
	drop(&pr.content.Title)
	drop(&pr.content.Click)
	drop(&pr.content.Icon)
	for i := range pr.content.Tags {
		drop(&pr.content.Tags[i])
	}
	if pr.content.Attachment != nil {
		drop(&pr.content.Attachment.Name)
		drop(&pr.content.Attachment.URL)
	}
}

func (pr *publishRequest) publication() *broker.Publication {
	pr.dropNULs()
	if pr.content.Text == "" {
		pr.content.Text = emptyText
		if pr.content.Attachment != nil && !pr.opaque {
			pr.content.Text = "You received a file: " + pr.content.Attachment.Name
		}
	}
	return &broker.Publication{Message: broker.NewMessage(pr.topic, pr.content), TTL: pr.ttl, Wait: pr.wait, Due: pr.due, Replaces: pr.replaces, NoFirebase: !pr.firebase}
}
