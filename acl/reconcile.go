package acl

import "slices"

// Reconcile makes the declared users, rules and tokens exactly those of d.
// What was made with commands stays, unless d now takes its place.
func (m *Manager) Reconcile(d *Declared) error {
	return m.removing(func(e *edit) error {
		for name, user := range e.old.users.All() {
			switch {
			case user.Declared && d.users[name] == nil:
				e.remove(name)
			case user.Declared || name == Everyone:
				user, _ = e.user(name)
				user.Rules = slices.DeleteFunc(user.Rules, func(r Rule) bool { return r.Declared })
				user.dropTokens(func(t TokenRecord) bool { return t.Declared })
			}
		}
		e.declare(d)
		return nil
	})
}

// Declare is Reconcile for a command that may see only part of the server's
// settings: it removes nothing.
func (m *Manager) Declare(d *Declared) error {
	if d.IsZero() {
		return nil
	}
	return m.change(func(e *edit) error {
		e.declare(d)
		return nil
	})
}

func (e *edit) declare(d *Declared) {
	e.dropTokens(d.tokens)
	for _, declared := range d.users {
		if e.get(declared.Name) == nil {
			e.put(newUser(declared.Name, declared.Role))
		}
		user, _ := e.user(declared.Name)
		user.Hash, user.Declared = declared.Hash, declared.Declared
		user.setRole(declared.Role)
		user.setRules(declared.Rules...)
		user.Tokens = append(user.Tokens, declared.Tokens...)
	}
}

// dropTokens takes tokens from whoever has them, so that none ever has two users.
func (e *edit) dropTokens(hashes map[TokenHash]bool) {
	holders := make(map[string]bool)
	for hash := range hashes {
		holders[e.old.tokens.Get(hash).user] = true
	}
	for name := range holders {
		if user, err := e.user(name); err == nil {
			user.dropTokens(func(t TokenRecord) bool { return hashes[t.Hash] })
		}
	}
}
