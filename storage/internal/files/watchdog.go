package files

import (
	"context"
	"errors"
	"time"
)

var errStalled = errors.New("S3 has stopped answering")

// A watchdog ends a call to S3 that makes no progress. The transport's own timeouts
// do not cover a body, not even that of an error, and begin again with each retry.
type watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func (b bucket) watch() *watchdog {
	w := &watchdog{patience: b.patience}
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	w.timer = time.AfterFunc(w.patience, func() { w.cancel(errStalled) })
	return w
}

func (w *watchdog) noteProgress() { w.timer.Reset(w.patience) }

// Read is how minio reports the progress of an upload.
func (w *watchdog) Read(p []byte) (int, error) {
	w.noteProgress()
	return len(p), nil
}

func (w *watchdog) end() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain names a stall as the cause of a failure. Nil stays nil.
func (w *watchdog) explain(err error) error {
	if err != nil && errors.Is(context.Cause(w.ctx), errStalled) {
		return errStalled
	}
	return err
}
