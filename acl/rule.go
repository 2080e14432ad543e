package acl

import (
	"cmp"
	"strings"

	"github.com/tacet-push/tacet/internal/topic"
)

// A Rule gives its user a permission on the topics that match a pattern.
type Rule struct {
	Pattern    topic.Pattern
	Permission Permission
	Declared   bool // it comes from auth-access
}

// byPrecedence orders one user's rules so that the first match decides: the
// longer pattern, then the one that grants write. ntfy leaves further ties
// open; here they are settled so that the outcome never depends on history.
func byPrecedence(a, b Rule) int {
	return cmp.Or(
		cmp.Compare(b.length(), a.length()),
		cmp.Compare(b.Permission&Write, a.Permission&Write),
		cmp.Compare(a.Permission&Read, b.Permission&Read),
		cmp.Compare(a.Pattern, b.Pattern),
	)
}

// length counts _ twice, because ntfy measures patterns in their escaped form.
func (r Rule) length() int {
	return len(r.Pattern) + strings.Count(string(r.Pattern), "_")
}
