package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"
)

// maintain does the periodic work, and reloads the log level when asked.
func (d *daemon) maintain(ctx context.Context, reload <-chan os.Signal) {
	ticker := time.NewTicker(d.settings.ManagerInterval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-reload:
			d.reloadLogLevel()
		case now := <-ticker.C:
			warnOfClockJump(d.log, now.Round(0).Sub(last.Round(0)), now.Sub(last))
			last = now
			if err := d.upkeep(ctx, now); err != nil && ctx.Err() == nil {
				d.log.Warn("Upkeep failed, and will be tried again", "tag", "manager", "error", err)
			}
		}
	}
}

func (d *daemon) upkeep(ctx context.Context, now time.Time) (err error) {
	if !d.settings.HasBroker() {
		return nil
	}
	if d.attachments != nil {
		err = d.attachments.Expire(now)
	}
	if d.bridge != nil {
		err = errors.Join(err, d.bridge.Sweep())
	}
	if d.browsers != nil {
		err = errors.Join(err, d.browsers.Upkeep(now))
	}
	return errors.Join(err, d.server.Upkeep(ctx, now), d.messages.Expire(ctx, now))
}

// warnOfClockJump compares how far the clock has moved with the time that has passed.
func warnOfClockJump(log *slog.Logger, moved, passed time.Duration) {
	switch jump := (moved - passed).Round(time.Second); {
	case jump > time.Minute:
		log.Warn("The clock jumped forward, or the machine slept: what is stored expires and falls due that much sooner", "by", jump.String())
	case jump < -time.Minute:
		log.Warn("The clock jumped back: what is stored expires and falls due that much later", "by", (-jump).String())
	}
}
