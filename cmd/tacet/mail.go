package main

import (
	"context"

	"github.com/tacet-push/tacet/server"
)

func (d *daemon) openMailSender() server.Mailer { return nil }

func (d *daemon) openMailReceiver(context.Context) error { return nil }
