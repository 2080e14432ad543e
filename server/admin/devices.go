package admin

import "github.com/tacet-push/tacet/acl"

// The operations on devices.
var (
	AddDevice = Op[acl.DeviceOrder, NewDevice]{"add-device", func(m *acl.Manager, o acl.DeviceOrder) (NewDevice, error) {
		device, token, err := m.AddDevice(o)
		return NewDevice{device, token}, err
	}}
	ListDevices   = Op[None, []Device]{"list-devices", listDevices}
	RemoveDevice  = change("remove-device", (*acl.Manager).RemoveDevice)
	ReleaseDevice = Op[string, int]{"release-device", (*acl.Manager).ReleaseDevice}
)

// A NewDevice comes with its password, this once.
type NewDevice struct {
	acl.Device
	Password acl.Token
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
			devices = append(devices, Device{user.Name, *user.Device, owned[user.Name]})
		}
	}
	return devices, nil
}
