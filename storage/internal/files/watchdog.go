package files

import (
	"context"
	"errors"
	"net/http/httptrace"
	"sync/atomic"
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

	answering atomic.Bool // a refusal can come before an upload is all sent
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

// forUpload gives S3 longer to begin its answer, since it must first store all that
// it was sent. SeaweedFS takes 15 seconds for that while it adds volumes.
func (w *watchdog) forUpload() context.Context {
	return httptrace.WithClientTrace(w.ctx, &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if !w.answering.Load() {
				w.timer.Reset(4 * w.patience)
			}
		},
		GetConn: func(string) { w.answering.Store(false) },
		GotFirstResponseByte: func() {
			w.answering.Store(true)
			w.noteProgress()
		},
	})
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
