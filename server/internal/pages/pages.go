// Package pages serves the inbox, its files, and the settings that a web app asks for.
package pages

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/emoji"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/web"
)

type pages struct{ config *config.Config }

// Routes belong at the end of the table, so that no publish or read is compared with them.
func Routes(c *config.Config) []api.Route {
	p := pages{c}
	routes := []api.Route{
		{Methods: api.Get, Path: "/{topic}", Handle: p.showTopic, Public: true, Reach: config.ReachPushes},
		{Methods: api.Get, Path: "/v1/config", Handle: p.showConfig},
		{Methods: api.Get, Path: "/config.js", Handle: p.showConfigScript},
	}
	if p.config.Web.Root == "" {
		return routes
	}
	manifest := func(w http.ResponseWriter, r *http.Request) { web.ServeManifest(w, r, c.Web.Root) }
	return append(routes, []api.Route{
		{Methods: api.GetOrHead, Path: p.config.Web.Root, Handle: api.Plain(web.ServeInbox), Public: true},
		{Methods: api.GetOrHead, Path: "/manifest.webmanifest", Handle: api.Plain(manifest), Public: true},
		{Methods: api.GetOrHead, Path: "/sw.js", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/shared/{file}", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/inbox/{file}", Handle: showFile, Public: true},
		{Methods: api.Get, Path: "/v1/emoji", Handle: showEmoji, Public: true},
	}...)
}

// showTopic tells a distributor that UnifiedPush is spoken, and opens the inbox for anyone else.
func (p pages) showTopic(r *api.Request) error {
	switch {
	case r.Flag(api.ParamUnifiedPush, false):
		return r.ReplyText(`{"unifiedpush":{"version":1}}`)
	case p.config.Web.Root == "":
		return api.ErrNotFound
	case r.Reach < config.ReachAll:
		return api.ErrOutside
	}
	return api.Plain(web.ServeInbox)(r)
}

func showFile(r *api.Request) error {
	if !web.ServeFile(r.Writer, r.Request) {
		return api.ErrNotFound
	}
	return nil
}

// showEmoji takes its tags from a header, which no access log keeps.
func showEmoji(r *api.Request) error {
	emojis := make(map[string]string)
	for _, tag := range api.SplitList(r.Header.Get("X-Tags")) {
		if e := emoji.Of(tag); e != "" {
			emojis[tag] = e
		}
	}
	r.Writer.Header().Set("Cache-Control", "no-store")
	return api.ReplyJSON(r, emojis)
}

// A webConfig is what a web app asks before it draws itself.
type webConfig struct {
	BaseURL            string       `json:"base_url"` // empty for the page's own origin
	AppRoot            string       `json:"app_root"`
	EnableLogin        bool         `json:"enable_login"`
	RequireLogin       bool         `json:"require_login"`
	EnableSignup       bool         `json:"enable_signup"`
	EnablePayments     bool         `json:"enable_payments"`
	EnableCalls        bool         `json:"enable_calls"`
	EnableEmails       bool         `json:"enable_emails"`
	EnableEmailVerify  bool         `json:"enable_email_verify"`
	EnableReservations bool         `json:"enable_reservations"`
	EnableWebPush      bool         `json:"enable_web_push"`
	BillingContact     string       `json:"billing_contact"`
	WebPushPublicKey   string       `json:"web_push_public_key"`
	DisallowedTopics   []topic.Name `json:"disallowed_topics"`
	Hash               string       `json:"config_hash"` // of the rest, so that an open page notices a change
}

func (p pages) webConfig() webConfig {
	accounts, mail, pushKey := p.config.Accounts, p.config.Mail, p.config.WebPush.Identity.PublicKey()
	c := webConfig{
		AppRoot: p.config.Web.Root, EnableLogin: accounts.Login, RequireLogin: accounts.RequireLogin,
		EnableSignup: accounts.Signup, EnableReservations: accounts.Reservations,
		EnableEmails: mail.SenderAddr != "", EnableEmailVerify: mail.Verify,
		EnableWebPush: pushKey != "", WebPushPublicKey: pushKey,
		DisallowedTopics: slices.Concat(api.ReservedTopics, p.config.DisallowedTopics),
	}
	object, _ := json.Marshal(c)
	c.Hash = fmt.Sprintf("%x", sha256.Sum256(object))
	return c
}

// showConfig answers with ntfy's fields. The one more thing that the inbox needs is a header.
func (p pages) showConfig(r *api.Request) error {
	r.Writer.Header().Set("X-Message-Size-Limit", strconv.FormatInt(p.config.MessageSizeLimit, 10))
	r.Writer.Header().Set("Cache-Control", "no-cache")
	return api.ReplyJSON(r, p.webConfig())
}

func (p pages) showConfigScript(r *api.Request) error {
	object, err := json.MarshalIndent(p.webConfig(), "", "  ")
	if err != nil {
		return err
	}
	r.Writer.Header().Set("Content-Type", "text/javascript")
	r.Writer.Header().Set("Cache-Control", "no-cache")
	fmt.Fprintf(r.Writer, "// Generated server configuration\nvar config = %s;\n", object)
	return nil
}
