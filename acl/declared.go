package acl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// Declared collects the users, rules and tokens that the settings list. Users
// must be added before their rules and tokens. Errors quote no part of an item
// but its user name. The zero value declares nothing.
type Declared struct {
	users  map[string]*User // with their rules as listed, repeats included
	tokens map[TokenHash]bool
}

// AddUser adds an item of auth-users: name:hash:role.
func (d *Declared) AddUser(item string) error {
	fields := splitItem(item)
	if len(fields) != 3 {
		return errors.New("expected name:hash:role")
	}
	hash, hashErr := ParsePasswordHash(fields[1])
	role, roleErr := ParseRole(fields[2])
	if err := cmp.Or(CheckUserName(fields[0]), hashErr, roleErr); err != nil {
		return err
	}
	if d.users[fields[0]] != nil {
		return fmt.Errorf("user %s is listed twice", fields[0])
	}
	d.add(&User{Name: fields[0], Role: role, Hash: hash, Declared: true})
	return nil
}

// AddRule adds an item of auth-access: name:pattern:permission.
func (d *Declared) AddRule(item string) error {
	fields := splitItem(item)
	if len(fields) != 3 {
		return errors.New("expected name:pattern:permission")
	}
	name := ResolveName(fields[0])
	if name == Everyone && d.users[name] == nil {
		d.add(&User{Name: Everyone, Role: RoleAnonymous})
	}
	user := d.users[name]
	if user == nil {
		return errUndeclared
	}
	if user.Role == RoleAdmin {
		return fmt.Errorf("user %s is an admin, to whom no rule applies", name)
	}
	pattern, patternErr := topic.ParsePattern(fields[1])
	permission, permissionErr := ParsePermission(fields[2])
	if err := cmp.Or(patternErr, permissionErr); err != nil {
		return err
	}
	user.Rules = append(user.Rules, Rule{Pattern: pattern, Permission: permission, Declared: true})
	return nil
}

// AddToken adds an item of auth-tokens: name:token, or name:token:label.
func (d *Declared) AddToken(item string) error {
	fields := splitItem(item)
	if len(fields) < 2 {
		return errors.New("expected name:token or name:token:label")
	}
	user := d.users[fields[0]]
	if user == nil || user.Role == RoleAnonymous {
		return errUndeclared
	}
	token, err := ParseToken(fields[1])
	if err != nil {
		return err
	}
	record := token.Record(strings.Join(fields[2:], ":"), time.Time{})
	record.Declared = true
	if d.tokens[record.Hash] {
		return errors.New("that token is listed twice")
	}
	user.Tokens, d.tokens[record.Hash] = append(user.Tokens, record), true
	return nil
}

// IsZero reports whether nothing is declared.
func (d *Declared) IsZero() bool { return len(d.users) == 0 }

var errUndeclared = errors.New("its user is not listed in auth-users")

func (d *Declared) add(user *User) {
	if d.users == nil {
		d.users, d.tokens = make(map[string]*User), make(map[TokenHash]bool)
	}
	d.users[user.Name] = user
}

func splitItem(item string) []string {
	fields := strings.Split(item, ":")
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	return fields
}
