package mail

import (
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/tacet-push/tacet/acl"
)

func (*session) AuthMechanisms() []string { return []string{sasl.Plain, sasl.Login} }

// Auth only notes the login, since a token in the address may yet replace it.
func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain:
		return sasl.NewPlainServer(func(_, user, password string) error {
			s.noteLogin(user, password)
			return nil
		}), nil
	case sasl.Login:
		return &loginServer{done: s.noteLogin}, nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

func (s *session) noteLogin(user, password string) {
	s.login = &acl.Credentials{User: user, Password: password}
	if user == "" {
		s.login = &acl.Credentials{Token: acl.Token(password)}
	}
}

// A loginServer is the server's side of AUTH LOGIN, which is all that many appliances know.
type loginServer struct {
	answers []string
	done    func(user, password string)
}

func (l *loginServer) Next(response []byte) (challenge []byte, done bool, _ error) {
	if response != nil { // nil if the user name did not come with the command
		l.answers = append(l.answers, string(response))
	}
	if prompts := []string{"Username:", "Password:"}; len(l.answers) < len(prompts) {
		return []byte(prompts[len(l.answers)]), false, nil
	}
	l.done(l.answers[0], l.answers[1])
	return nil, true, nil
}
