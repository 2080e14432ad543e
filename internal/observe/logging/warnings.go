package logging

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const warningInterval = time.Minute

// Warnings logs each kind of trouble once a minute at most, however often it occurs.
type Warnings struct {
	Log *slog.Logger

	mu    sync.Mutex
	kinds map[string]warning // by their texts
}

type warning struct {
	last   time.Time
	missed int
}

// Warn takes a text from a fixed set. What varies goes into attrs.
func (w *Warnings) Warn(text string, attrs ...slog.Attr) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kinds == nil {
		w.kinds = make(map[string]warning)
	}
	kind := w.kinds[text]
	kind.missed++
	if time.Since(kind.last) >= warningInterval {
		w.Log.LogAttrs(context.Background(), slog.LevelWarn, text, append(attrs, slog.Int("times", kind.missed))...)
		kind = warning{last: time.Now()}
	}
	w.kinds[text] = kind
}
