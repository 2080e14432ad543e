// Package invite sets a phone up from one link. An admin makes the invitation; its page
// trades the link's secret for the device's credentials, and then follows the phone's progress.
package invite

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

const (
	lifetime = 72 * time.Hour
	// After it is accepted, the link shows the phone's progress for this long, and does nothing else.
	progressTime = 24 * time.Hour
	// The phone reads all its topics on one connection, which must leave room for its endpoints.
	maxSharedTopics = 50
)

var (
	errUnknown = api.Error{Code: 40490, Text: "this invitation has expired, or was withdrawn or replaced"}
	errSpent   = api.Error{Code: 40992, Text: "this invitation has been used already"}
	errNoKey   = api.Error{Code: 40000, Text: "invalid request: reading is inside the tunnel, so the phone's public key is needed"}
	errNoPlace = api.Error{Code: 40991, Text: "the tunnel has no address left, or another device has that key"}
)

// An Order says whom to invite.
type Order struct {
	Name      string
	Shared    []topic.Name // for the phone to subscribe to, besides its own topic
	Endpoints topic.Patterns
	BaseURL   string
}

// NewOrder checks what an admin has typed.
func NewOrder(c *config.Config, name string, shared []string) (Order, error) {
	o := Order{Name: name, Endpoints: c.UnifiedPush.Topics, BaseURL: c.BaseURL.String()}
	switch err := acl.CheckUserName(name); {
	case c.BaseURL.IsZero():
		return o, errors.New("base-url is not set, so there is no link to give")
	case err != nil:
		return o, fmt.Errorf("a device is a user, and %w", err)
	case len(shared) > maxSharedTopics:
		return o, fmt.Errorf("an invitation can have %d shared topics at most", maxSharedTopics)
	}
	for _, text := range shared {
		name, err := topic.Parse(strings.TrimSpace(text))
		if err != nil {
			return o, fmt.Errorf("a phone subscribes to names, not patterns, and %w", err)
		}
		if api.Disallowed(c, name) {
			return o, errors.New("one of those topic names is reserved")
		}
		o.Shared = append(o.Shared, name)
	}
	return o, nil
}

// A Link is shown once: only its secret's hash is kept.
type Link struct {
	URL     string
	Expires time.Time
	Again   bool // the device has secrets, which accepting will replace
}

// Create makes the device unless it exists, and replaces any invitation that it had. A phone
// that is set up goes on working until the new link is used.
func Create(m *acl.Manager, o Order) (link Link, err error) {
	user := m.Snapshot().User(o.Name)
	isNew := user == nil || user.Device == nil || user.Device.Removed
	if isNew { // or else AddDevice says why the name is not free
		if _, _, err := m.AddDevice(acl.DeviceOrder{Name: o.Name, Endpoints: o.Endpoints}); err != nil {
			return link, err
		}
	}
	for _, name := range o.Shared {
		if !isNew && slices.Contains(sharedTopics(user), name) {
			continue // its rule may allow more than reading
		}
		if err := m.SetRule(o.Name, topic.Pattern(name), acl.Read); err != nil {
			return link, err
		}
	}
	secret := rand.Text()
	// The fragment is sent to no server, so neither a proxy's log nor a link preview has it.
	link = Link{URL: o.BaseURL + root + "#" + o.Name + "/" + secret, Expires: time.Now().Add(lifetime).UTC()}
	return link, m.ChangeDevice(acl.DeviceOrder{Name: o.Name}, func(u *acl.User) error {
		if isNew {
			u.Tokens = nil
		}
		link.Again = hasSecrets(u)
		u.Device.Invitation = acl.Invitation{Hash: sha256.Sum256([]byte(secret)), Expires: link.Expires}
		return nil
	})
}

func hasSecrets(u *acl.User) bool {
	return len(u.Tokens) > 0 || u.Hash != "" || u.Device.Address.IsValid()
}

// sharedTopics are those that the device's own rules open to it by name.
func sharedTopics(u *acl.User) (names []topic.Name) {
	for _, rule := range u.Rules {
		if api.IsTopic(string(rule.Pattern)) && rule.Permission.Allows(acl.Read) {
			names = append(names, topic.Name(rule.Pattern))
		}
	}
	slices.Sort(names)
	return names
}

// An Entry is one line of a listing.
type Entry struct {
	Name    string
	Expires time.Time
}

// List returns the invitations that have not been used, expired ones too.
func List(m *acl.Manager) (entries []Entry) {
	for _, user := range m.Snapshot().Users() {
		if user.Device != nil && isUnused(user.Device.Invitation) {
			entries = append(entries, Entry{user.Name, user.Device.Invitation.Expires})
		}
	}
	return entries
}

func isUnused(i acl.Invitation) bool { return !i.Expires.IsZero() && !i.Accepted }

// Withdraw ends an unused invitation. A device that has never been set up goes with it.
func Withdraw(m *acl.Manager, name string) error {
	wasSetUp := false
	err := m.ChangeDevice(acl.DeviceOrder{Name: name}, func(u *acl.User) error {
		if !isUnused(u.Device.Invitation) {
			return errors.New(`that device has no unused invitation; "tacet device remove" cuts it off`)
		}
		u.Device.Invitation, wasSetUp = acl.Invitation{}, hasSecrets(u)
		return nil
	})
	if err != nil || wasSetUp {
		return err
	}
	return m.RemoveDevice(name)
}

// A claim is the two halves of a link's fragment.
type claim struct {
	Device string `json:"device"`
	Secret string `json:"secret"`
}

// check returns errUnknown unless the claim is to this user's invitation, and in time.
func (c claim) check(u *acl.User) error {
	if u == nil || u.Device == nil || u.Device.Invitation.Hash != sha256.Sum256([]byte(c.Secret)) || !time.Now().Before(u.Device.Invitation.Expires) {
		return errUnknown
	}
	return nil
}

// checkUnused is check for a claim that is to be spent.
func (c claim) checkUnused(u *acl.User) error {
	err := c.check(u)
	if err == nil && u.Device.Invitation.Accepted {
		return errSpent
	}
	return err
}

// spend replaces all of the device's secrets. Its endpoints stay its own, since they go by its name.
func spend(m *acl.Manager, c claim, place acl.DeviceOrder) (acl.Token, error) {
	token := acl.NewToken()
	record := token.Record("device", time.Time{})
	record.Scope = &acl.Scope{Topics: topic.Patterns{"*"}, Permission: acl.Read} // it ends up in the phone's backups
	return token, m.ChangeDevice(place, func(u *acl.User) error {
		if err := c.checkUnused(u); err != nil {
			return err
		}
		u.Tokens, u.Hash = []acl.TokenRecord{record}, ""
		*u.Device = acl.Device{Invitation: acl.Invitation{
			Hash: u.Device.Invitation.Hash, Expires: time.Now().Add(progressTime).UTC(), Accepted: true, Receipt: rand.Text(),
		}}
		return nil
	})
}
