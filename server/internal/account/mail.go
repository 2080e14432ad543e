package account

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/mailout"
)

var (
	errMailCode   = api.Error{Code: 40051, Text: "invalid request: the code is wrong, or has expired"}
	errMailExists = api.Error{Code: 40907, Text: "conflict: the account already has that mail address"}
)

// An addressRequest is a user's request about one mail address.
type addressRequest struct {
	*api.Request
	mail.Claim
	code string
}

// aboutAddress does what the routes share: it admits the caller, and reads the body.
func (h *Handlers) aboutAddress(handle func(addressRequest) error) api.Handler {
	return h.forUser(h.synced(func(r *api.Request) error {
		if h.Outbox.Mailer == nil {
			return api.ErrNotFound
		}
		body, err := api.ReadChange[struct {
			Email string `json:"email"`
			Code  string `json:"code"`
		}](h.Access, r)
		if err != nil {
			return err
		}
		if !mail.IsAddress(body.Email) {
			return mailout.ErrAddress
		}
		return r.Conclude(handle(addressRequest{r, mail.Claim{User: r.Visitor.Name(), Address: body.Email}, body.Code}))
	}))
}

func (h *Handlers) sendCode(r addressRequest) error {
	if slices.Contains(r.Visitor.User().Emails, r.Claim.Address) {
		return errMailExists
	}
	if err := h.Outbox.Reserve(r.Visitor, r.Claim.Address); err != nil {
		return err
	}
	letter, ok := h.codes.Issue(r.Claim, time.Now())
	if !ok {
		return mailout.ErrBacklog
	}
	h.Outbox.Mailer.Send(letter)
	return nil
}

func (h *Handlers) addAddress(r addressRequest) error {
	if !h.codes.Redeem(r.Claim, r.code, time.Now()) {
		return errMailCode
	}
	return h.by(r.Request).ChangeEmails(r.User, func(addresses []string) ([]string, error) {
		if slices.Contains(addresses, r.Claim.Address) {
			return nil, errMailExists
		}
		return append(addresses, r.Claim.Address), nil
	})
}

func (h *Handlers) removeAddress(r addressRequest) error {
	return h.by(r.Request).ChangeEmails(r.User, func(addresses []string) ([]string, error) {
		return slices.DeleteFunc(addresses, func(address string) bool { return address == r.Claim.Address }), nil
	})
}
