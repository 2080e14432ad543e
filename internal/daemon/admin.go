package daemon

import (
	"context"
	"time"

	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/tunnel"

	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/wgkey"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/admin"
)

// running answers the admin operations that need a running server.
type running struct {
	*server.Server
	daemon   *Daemon
	started  time.Time
	messages storage.MessageStore
	tunnel   *tunnel.Tunnel // nil without wireguard-listen
}

func (r *running) Status() admin.Status {
	d := r.daemon
	s := admin.Status{
		Version: build.Version(), Started: r.started,
		Streams: int64(r.Streams()), Published: r.messages.Published(), Endpoints: r.messages.Endpoints(),
		Stored: r.messages.Len(), Held: r.messages.Held(), StoredBytes: r.messages.Size(), SizeLimit: d.settings.CacheSizeLimit,
		Figures: d.Metrics.Figures(),
	}
	if r.tunnel != nil {
		s.Heard = r.tunnel.LastHeard()
	}
	return s
}

// Enrol is "tacet device add" for a page, which has no means to make a key.
func (r *running) Enrol(name string) (admin.Enrolment, error) {
	d, key := r.daemon, wgkey.NewPrivate()
	device, password, err := d.Access.AddDevice(DeviceOrder(d.settings, name, key.Public()))
	if err != nil {
		return admin.Enrolment{}, err
	}
	e := admin.Enrolment{Server: d.settings.BaseURL.String(), Password: password, Address: device.Address}
	if device.Address.IsValid() {
		e.Profile = TunnelProfile(&d.settings.Tunnel, d.Key, device.Address).File(key.Text())
		if code, err := qrcode.New(e.Profile, qrcode.Low); err == nil { // else the page offers the file alone
			e.QRCode = code.Bitmap()
		}
	}
	return e, nil
}

func (r *running) Examine(ctx context.Context) (findings []admin.Finding) {
	for _, f := range doctor.Examine(ctx, Installation(r.daemon.settings), doctor.ThisMachine()) {
		findings = append(findings, admin.Finding{Check: string(f.Check), Severity: string(f.Severity), Text: f.Text, Cure: f.Cure})
	}
	return findings
}

// DeviceOrder makes the device a peer if there is a tunnel.
func DeviceOrder(settings *config.Config, name string, key wgkey.Public) acl.DeviceOrder {
	order := acl.DeviceOrder{Name: name, Endpoints: settings.UnifiedPush.Topics}
	if t := &settings.Tunnel; t.Listen != "" {
		order.Network, order.Server, order.Key = t.Network, t.Address, key
	}
	return order
}
