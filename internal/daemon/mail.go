package daemon

import (
	"context"
	"fmt"

	"github.com/tacet-push/tacet/internal/sys/listen"
	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server"
)

// openMailSender returns nil if outgoing mail is off.
func (d *Daemon) openMailSender() server.Mailer {
	settings := d.settings.Mail
	if settings.SenderAddr == "" {
		return nil
	}
	sender := mail.NewSender(settings, d.Metrics.MailSent, d.log)
	d.Metrics.Gauge("tacet_mail_queue_length", "Outgoing mails that wait for a try.", sender.Len)
	d.start(sender.Run)
	return sender
}

func (d *Daemon) openMailReceiver(srv *server.Server) error {
	settings := d.settings.Mail
	if settings.Listen == "" {
		return nil
	}
	listener, err := listen.TCP(settings.Listen)
	if err != nil {
		return fmt.Errorf("smtp-server-listen: %w", err)
	}
	d.log.Info("Listening", "smtp-server-listen", listener.Addr().String())
	receiver := &mail.Receiver{
		Domain: settings.Domain, Prefix: settings.Prefix,
		Admit: srv.AdmitMail, Received: d.Metrics.MailReceived, Log: d.log,
	}
	d.start(func(ctx context.Context) {
		if err := receiver.Serve(ctx, listener); err != nil {
			d.log.Error("Incoming mail has stopped", "tag", "smtp", "error", err)
		}
	})
	return nil
}
