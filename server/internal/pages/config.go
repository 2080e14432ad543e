package pages

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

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

func (p pages) showConfig(r *api.Request) error {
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
