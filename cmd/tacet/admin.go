package main

import (
	"context"

	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/wgkey"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/admin"
)

// openConsole comes before the tunnel, which serves it too. Both need accounts.
func (d *daemon) openConsole(context.Context) error {
	d.console = d.server.Console(admin.Handler(d.access, running{d.server, d}))
	if address := d.settings.Web.AdminListen; address != "" {
		return d.sites.Listen("admin-listen", address, nil, d.console)
	}
	return nil
}

// running is the daemon as the live operations see it.
type running struct {
	*server.Server
	daemon *daemon
}

func (r running) Status() admin.Status {
	d := r.daemon
	s := admin.Status{
		Version: build.Version(), Started: d.started,
		Streams: int64(d.server.Streams()), Published: d.messages.Published(), Endpoints: d.messages.Endpoints(),
		Stored: d.messages.Len(), Held: d.messages.Held(), StoredBytes: d.messages.Size(), SizeLimit: d.settings.CacheSizeLimit,
		Figures: d.metrics.Figures(),
	}
	if d.tunnel != nil {
		s.Heard = d.tunnel.LastHeard()
	}
	return s
}

// Enrol is "tacet device add" for a page, which has no means to make a key.
func (r running) Enrol(name string) (admin.Enrolment, error) {
	d, key := r.daemon, wgkey.NewPrivate()
	device, password, err := d.access.AddDevice(deviceOrder(d.settings, name, key.Public()))
	if err != nil {
		return admin.Enrolment{}, err
	}
	e := admin.Enrolment{Server: d.settings.BaseURL.String(), Password: password, Address: device.Address}
	if device.Address.IsValid() {
		e.Profile = profileOf(&d.settings.Tunnel, d.key, device.Address).File(key.Text())
		if code, err := qrcode.New(e.Profile, qrcode.Low); err == nil { // else the page offers the file alone
			e.QRCode = code.Bitmap()
		}
	}
	return e, nil
}

func (r running) Examine(ctx context.Context) (findings []admin.Finding) {
	for _, f := range doctor.Examine(ctx, installationOf(r.daemon.settings), doctor.ThisMachine()) {
		findings = append(findings, admin.Finding{Check: string(f.Check), Severity: string(f.Severity), Text: f.Text, Cure: f.Cure})
	}
	return findings
}

// deviceOrder makes the device a peer if there is a tunnel.
func deviceOrder(settings *config.Config, name string, key wgkey.Public) acl.DeviceOrder {
	order := acl.DeviceOrder{Name: name, Endpoints: settings.UnifiedPush.Topics}
	if t := &settings.Tunnel; t.Listen != "" {
		order.Network, order.Server, order.Key = t.Network, t.Address, key
	}
	return order
}
