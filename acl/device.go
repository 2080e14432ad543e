package acl

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Device is the part of a user that is one phone. The user has no password,
// and a token in place of one. Its SyncTopic, which no rule can take away, serves as
// the phone's own topic.
type Device struct {
	Key     wgkey.Public `json:"key,omitzero"`
	Address netip.Addr   `json:"address,omitzero"` // inside the tunnel; zero if it is no peer

	// A removed device is kept while it owns endpoints, so that they can be told dead.
	Removed bool `json:"removed,omitempty"`

	Invitation Invitation `json:"invitation,omitzero"`
}

// An Invitation is what is kept of the link that sets a device up.
type Invitation struct {
	Hash     TokenHash `json:"hash"` // of the link's secret
	Expires  time.Time `json:"expires"`
	Accepted bool      `json:"accepted,omitempty"`
	Receipt  string    `json:"receipt,omitempty"` // is in the welcome message, and comes back once that has arrived
	Progress Progress  `json:"progress,omitzero"`
}

// Progress is how far an invited phone has come.
type Progress struct {
	Connected  bool `json:"connected"`
	Arrived    bool `json:"arrived"`    // the welcome message has
	Registered bool `json:"registered"` // an app has an endpoint
}

// Why a device was refused.
var (
	ErrKeyTaken  = errors.New("has that key already")
	ErrNoAddress = errors.New("wireguard-network has no address left")
	errNoDevice  = errors.New("no such device")
)

// A DeviceOrder describes a new device.
type DeviceOrder struct {
	Name      string
	Endpoints topic.Patterns // which it may read

	// If Network is set, the device is a peer, with an address in it other than Server.
	Network netip.Prefix
	Server  netip.Addr
	Key     wgkey.Public `json:",omitzero"`
}

// AddDevice returns the new device, and the token that is its password.
func (m *Manager) AddDevice(o DeviceOrder) (Device, Token, error) {
	token := NewToken()
	credential := token.Record("device", time.Time{})
	credential.Scope = &Scope{Topics: topic.Patterns{"*"}, Permission: ReadWrite} // a phone has no say in its account
	user := newUser(o.Name, RoleUser)
	user.Device, user.Tokens = &Device{}, []TokenRecord{credential}
	for _, pattern := range o.Endpoints {
		user.setRules(Rule{Pattern: pattern, Permission: Read})
	}
	err := m.change(func(e *edit) (err error) {
		switch old := e.get(o.Name); {
		case CheckUserName(o.Name) != nil:
			return fmt.Errorf("a device is a user, and %w", CheckUserName(o.Name))
		case old.removed():
			return errors.New(`a removed device of that name still has endpoints: free them first with "tacet device release"`)
		case old != nil:
			return errors.New("a device or a user has that name already")
		case o.Network.IsValid():
			user.Device.Key = o.Key
			user.Device.Address, err = e.freeAddress(o)
		}
		e.put(user)
		return err
	})
	return *user.Device, token, err
}

// ChangeDevice edits a copy of a device's user, and puts it in force. If the order
// has a network, the device gets the order's key and a free address in the same step.
func (m *Manager) ChangeDevice(o DeviceOrder, change func(*User) error) error {
	return m.change(func(e *edit) error {
		user, err := e.user(o.Name)
		if err != nil || user.Device == nil || user.removed() {
			return errNoDevice
		}
		user.Device, user.Tokens = new(*user.Device), slices.Clone(user.Tokens)
		if err := change(user); err != nil || !o.Network.IsValid() {
			return err
		}
		user.Device.Address, err = e.freeAddress(o)
		user.Device.Key = o.Key
		return err
	})
}

func (e *edit) freeAddress(o DeviceOrder) (netip.Addr, error) {
	if name := e.old.peerKeys.Get(o.Key); name != "" && e.get(name).isPeer() {
		return netip.Addr{}, fmt.Errorf("device %s %w", name, ErrKeyTaken)
	}
	after := func(addr netip.Addr) netip.Addr {
		if addr.Next() == o.Server {
			return o.Server.Next()
		}
		return addr.Next()
	}
	free := after(o.Network.Addr()) // the range's first and last addresses are left out
	for taken, name := range e.old.peers.All() {
		if taken != free {
			continue
		}
		if name == o.Name && !e.get(name).isPeer() { // it has just given that address up
			break
		}
		free = after(free)
	}
	if o.Network.Contains(free.Next()) {
		return free, nil
	}
	return netip.Addr{}, ErrNoAddress
}

// RemoveDevice takes away a device's credential and its place in the tunnel, and
// erases what removing a user does.
func (m *Manager) RemoveDevice(name string) error {
	return m.removing(func(e *edit) error {
		switch user := e.get(name); {
		case user == nil || user.Device == nil || user.removed():
			return errNoDevice
		case len(m.owned(ownedBy(name))) == 0:
			e.remove(name)
		default:
			e.leaveRemains(name)
			e.put(&User{Name: name, Role: RoleUser, SyncTopic: user.SyncTopic, Device: &Device{Removed: true}})
		}
		return nil
	})
}

// ReleaseDevice frees a device's endpoints and counts them.
func (m *Manager) ReleaseDevice(name string) (int, error) {
	user := m.Snapshot().User(name)
	if user == nil || user.Device == nil {
		return 0, errNoDevice
	}
	return m.Release(name)
}

// Gone reports whether an endpoint belonged to a device that has been removed.
func (m *Manager) Gone(endpoint topic.Name) bool {
	snapshot := m.Snapshot()
	if snapshot.removed == 0 {
		return false
	}
	owner, _ := m.ownerOf(endpoint)
	return snapshot.User(owner.User).removed()
}

// IsDevice reports whether there is such a user, and it is a device.
func (u *User) IsDevice() bool { return u != nil && u.Device != nil }

func (u *User) removed() bool { return u != nil && u.Device != nil && u.Device.Removed }

func (u *User) isPeer() bool { return u != nil && u.Device != nil && u.Device.Address.IsValid() }

// On returns the caller as it acts on a device that the tunnel vouches for. The
// endpoints that it reads are then the device's, whatever account it uses.
func (c Caller) On(device string) Caller {
	c.device = device
	return c
}

// Owner returns the name under which the caller owns endpoints.
func (c Caller) Owner() string { return cmp.Or(c.device, c.Name()) }
