package main

import (
	"context"

	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/wgkey"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/webpush/browser"
)

// openBrowsers comes before the server, and so stops after the broker.
func (d *daemon) openBrowsers(context.Context) error {
	if !d.settings.NotifiesBrowsers() {
		return nil
	}
	table, err := d.browserTable()
	if err != nil {
		return err
	}
	d.browsers, err = browser.Open(browser.Parts{Config: d.settings, Table: table, Access: d.access, Queue: d.wakes, Metrics: d.metrics, Log: d.log})
	if err != nil {
		return err
	}
	d.metrics.Gauge("tacet_browser_subscriptions", "Browsers that are notified by Web Push.", d.browsers.Len)
	d.start(d.browsers.Run)
	return nil
}

func (d *daemon) browserTable() (records.Table, error) {
	if d.database != nil {
		return d.database.Table(storage.KindBrowser), nil
	}
	file, err := storage.OpenRecords("web-push-file", d.settings.WebPush.File, storage.KindBrowser, d.key)
	if err != nil {
		return nil, err
	}
	d.onClose(file.Close)
	return file, nil
}

// openConsole comes before the tunnel, which serves it too. Both need accounts.
func (d *daemon) openConsole(context.Context) error {
	d.console = d.server.Console(admin.Handler(d.access, running{d.server, d}))
	if address := d.settings.Web.AdminListen; address != "" {
		return d.sites.Listen("admin-listen", address, nil, d.console)
	}
	return nil
}

// Enrol is "tacet device add" for a page, which has no means to make a key.
func (r running) Enrol(name string) (admin.Enrolment, error) {
	d, key := r.daemon, wgkey.NewPrivate()
	order := acl.DeviceOrder{Name: name, Endpoints: d.settings.UnifiedPush.Topics}
	if t := &d.settings.Tunnel; t.Listen != "" {
		order.Network, order.Server, order.Key = t.Network, t.Address, key.Public()
	}
	device, password, err := d.access.AddDevice(order)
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
