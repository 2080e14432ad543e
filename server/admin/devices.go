package admin

import (
	"context"
	"net/http"

	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/invite"
)

// The operations on devices.
var (
	AddDevice = Op[acl.DeviceOrder, NewDevice]{"add-device", func(m *acl.Manager, o acl.DeviceOrder) (NewDevice, error) {
		device, token, err := m.AddDevice(o)
		added := NewDevice{Device: device, Password: token}
		if user := m.Snapshot().User(o.Name); err == nil && user != nil {
			added.Topic = user.SyncTopic
		}
		return added, err
	}}
	ListDevices   = Op[None, []Device]{"list-devices", listDevices}
	RemoveDevice  = change("remove-device", (*acl.Manager).RemoveDevice)
	ReleaseDevice = Op[string, int]{"release-device", (*acl.Manager).ReleaseDevice}

	Invite             = Op[InviteOrder, invite.Link]{"invite", invite.Create}
	ListInvitations    = Op[None, []invite.Entry]{"list-invitations", func(m *acl.Manager, _ None) ([]invite.Entry, error) { return invite.List(m), nil }}
	WithdrawInvitation = change("withdraw-invitation", invite.Withdraw)
)

// A NewDevice comes with its password, this once.
type NewDevice struct {
	acl.Device
	Password acl.Token
	Topic    topic.Name // its own
}

// A Device is one entry of a listing.
type Device struct {
	Name string
	acl.Device
	Endpoints int
}

func listDevices(m *acl.Manager, _ None) (devices []Device, _ error) {
	owned := m.CountOwned()
	for _, user := range m.Snapshot().Users() {
		if user.Device != nil {
			device := *user.Device
			device.Invitation = acl.Invitation{} // a listing has no secrets, nor their hashes
			devices = append(devices, Device{user.Name, device, owned[user.Name]})
		}
	}
	return devices, nil
}

// An InviteOrder says whom to invite.
type InviteOrder = invite.Order

// NewInviteOrder checks a device's name, and the names of the topics that it is to share with others.
func NewInviteOrder(c *config.Config, name string, shared []string) (InviteOrder, error) {
	return invite.NewOrder(c, name, shared)
}

// consoleInvite is Invite for a page, which knows no settings and draws no QR code of its own.
type consoleInvite struct {
	Name   string
	Topics []string
}

type drawnLink struct {
	invite.Link
	QRCode [][]bool // by rows; true is dark
}

func (consoleInvite) register(mux *http.ServeMux, m *acl.Manager, s Running) {
	handle(mux, "invite-device", func(ctx context.Context, in consoleInvite) (drawn drawnLink, err error) {
		order, err := invite.NewOrder(s.Config(), in.Name, in.Topics)
		if err != nil {
			return drawn, err
		}
		if drawn.Link, err = invite.Create(m.As(ActorOf(ctx)), order); err != nil {
			return drawn, err
		}
		if code, err := qrcode.New(drawn.URL, qrcode.Low); err == nil { // else the page offers the link alone
			drawn.QRCode = code.Bitmap()
		}
		return drawn, nil
	})
}
