package daemon

import (
	"github.com/tacet-push/tacet/internal/certificate"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/storage"
)

// openCertificate opens the one source that listen-https and the tunnel share.
func (d *Daemon) openCertificate(stores *storage.Stores) (err error) {
	switch settings := d.settings; {
	case !settings.UsesTLS():
		return nil
	case settings.ACME.Email == "":
		d.certificate, err = certificate.FromFiles(settings.Listen.CertFile, settings.Listen.KeyFile, d.log)
	default:
		d.certificate, err = d.openACME(stores)
	}
	if err != nil {
		return err
	}
	d.Metrics.Gauge("tacet_certificate_expiry_timestamp_seconds", "When the first of the server's certificates expires; 0 while one is missing.", func() int64 {
		expires, _ := d.certificate.State()
		return max(expires.Unix(), 0)
	})
	return nil
}

func (d *Daemon) openACME(stores *storage.Stores) (certificate.Source, error) {
	acme, err := certificate.NewACME(certificate.Options{
		Settings: d.settings, Table: stores.Certificates(), Log: d.log,
		Count: metrics.CounterBy[string](d.Metrics, "result", "tacet_certificate_orders_total", "Orders to the certificate authority, by result."),
	})
	if err != nil {
		return nil, err
	}
	d.onClose(acme.Close)
	d.whenServing = append(d.whenServing, d.prepare(acme.Run))
	return acme, nil
}
