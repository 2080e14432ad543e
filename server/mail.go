package server

import (
	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
)

var errNoMail = apiError{code: 40001, text: "this server sends no mail"}

// A Mailer sends mail in the background.
type Mailer interface{}

type mailState struct{ mailer Mailer }

func (s *Server) mailRoutes() []route { return nil }

// mailRecipient checks the email parameter, and returns the address that it means.
func (s *Server) mailRecipient(_ acl.Visitor, requested string) (string, error) {
	if requested != "" {
		return "", errNoMail
	}
	return "", nil
}

func (s *Server) payForMail(v acl.Visitor, to string) error {
	if to == "" {
		return nil
	}
	return s.budgets.Email(v)
}

func (s *Server) sendMail(string, *broker.Message) {}
