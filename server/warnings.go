package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

const warningInterval = time.Minute

// warnings logs each kind of trouble once a minute at most, however often
// clients run into it.
type warnings struct {
	log *slog.Logger

	mu    sync.Mutex
	kinds map[string]warning // by their fixed texts
}

type warning struct {
	last   time.Time
	missed int
}

func (w *warnings) warn(text string, attrs ...slog.Attr) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kinds == nil {
		w.kinds = make(map[string]warning)
	}
	kind := w.kinds[text]
	if kind.missed++; time.Since(kind.last) >= warningInterval {
		w.log.LogAttrs(context.Background(), slog.LevelWarn, text, append(attrs, slog.Int("times", kind.missed))...)
		kind = warning{last: time.Now()}
	}
	w.kinds[text] = kind
}

// about warns of the refusals that the operator, and not the client, can cure.
func (w *warnings) about(ctx context.Context, e apiError, cause error) {
	switch {
	case errors.Is(cause, context.Canceled):
	case e.passes():
		w.warn("A request was refused: "+e.text, slog.Int("code", e.code), slog.Any("error", cause))
	case e.status() != http.StatusNotFound:
		w.log.DebugContext(ctx, "A request was refused", "tag", "http", "code", e.code)
	}
}
