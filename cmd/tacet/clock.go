package main

import (
	"log/slog"
	"time"
)

// warnOfClockJump compares how far the clock has moved with the time that has passed.
func warnOfClockJump(log *slog.Logger, moved, passed time.Duration) {
	switch jump := (moved - passed).Round(time.Second); {
	case jump > time.Minute:
		log.Warn("The clock jumped forward, or the machine slept: what is stored expires and falls due that much sooner", "by", jump.String())
	case jump < -time.Minute:
		log.Warn("The clock jumped back: what is stored expires and falls due that much later", "by", (-jump).String())
	}
}
