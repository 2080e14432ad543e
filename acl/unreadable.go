package acl

import "errors"

// ErrUnreadable refuses a change that would overwrite, or rests on, a damaged record.
var ErrUnreadable = errors.New(`an account's record cannot be read: find it with "tacet user list", and then run "tacet restore" or "tacet user remove"`)

// UnreadableUser returns what a store gives in place of a user whose record it
// cannot read. It keeps the name and the endpoints, and has no login. In place of
// Everyone it denies all, since any of the lost rules may have denied.
func UnreadableUser(name string) *User {
	if name == Everyone {
		return &User{Name: name, Role: RoleAnonymous, Unreadable: true, Rules: []Rule{{Pattern: "*", Permission: Deny}}}
	}
	return &User{Name: name, Role: RoleUser, Unreadable: true}
}
