package acl

import (
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
)

const maxScopePatterns = 32

// ErrScope says what a scope may be. It never quotes a pattern.
var ErrScope = errors.New("a token can be limited to 1 to 32 topic patterns, and to read-only, write-only or read-write")

// A Scope limits a token to a part of what its user may do to topics.
type Scope struct {
	Topics     topic.Patterns `json:"topics"`
	Permission Permission     `json:"permission"`
}

// NewScope reads a scope of which either half may be left out, to set no limit
// there. With both left out it returns nil.
func NewScope(patterns []string, permission string) (*Scope, error) {
	if patterns == nil && permission == "" {
		return nil, nil
	}
	if patterns == nil {
		patterns = []string{"*"}
	}
	scope := &Scope{Permission: ReadWrite}
	for _, pattern := range patterns {
		scope.Topics = append(scope.Topics, topic.Pattern(pattern))
	}
	if permission != "" && scope.Permission.UnmarshalText([]byte(permission)) != nil {
		return nil, ErrScope
	}
	return scope, scope.check()
}

func (s *Scope) check() error {
	malformed := func(p topic.Pattern) bool {
		_, err := topic.ParsePattern(string(p))
		return err != nil
	}
	if s != nil && (s.Permission == Deny || len(s.Topics) == 0 || len(s.Topics) > maxScopePatterns || slices.ContainsFunc(s.Topics, malformed)) {
		return ErrScope
	}
	return nil
}

func (s *Scope) covers(want Permission, name topic.Name) bool {
	return s == nil || s.Permission.Allows(want) && s.Topics.Matches(name)
}
