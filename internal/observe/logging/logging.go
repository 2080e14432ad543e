// Package logging builds the server's logger: ntfy's levels, formats and
// overrides on top of slog, with addresses and URLs taken out of errors.
package logging

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
)

// Levels decides which lines are written. It can be changed while in use.
type Levels struct {
	current atomic.Pointer[levels]
}

type levels struct {
	base, lowest slog.Level
	overrides    []Override
}

// Set replaces the level and its overrides.
func (l *Levels) Set(base slog.Level, overrides []Override) {
	lowest := base
	for _, o := range overrides {
		lowest = min(lowest, o.Level)
	}
	l.current.Store(&levels{base, lowest, overrides})
}

// Format says how lines look.
type Format struct {
	JSON    bool
	NoDates bool
}

// New returns a logger at level info, and the means to change that.
func New(w io.Writer, format Format) (*slog.Logger, *Levels) {
	options := &slog.HandlerOptions{Level: LevelTrace, ReplaceAttr: format.rewrite}
	h := &handler{Handler: slog.NewTextHandler(w, options), levels: &Levels{}}
	if format.JSON {
		h.Handler = slog.NewJSONHandler(w, options)
	}
	h.levels.Set(slog.LevelInfo, nil)
	return slog.New(h), h.levels
}

func (f Format) rewrite(_ []string, a slog.Attr) slog.Attr {
	switch {
	case a.Key == slog.TimeKey && f.NoDates:
		return slog.Attr{}
	case a.Key == slog.MessageKey && f.JSON:
		a.Key = "message"
	case a.Key == slog.LevelKey && a.Value.Any() == LevelTrace:
		a.Value = slog.StringValue("TRACE")
	}
	if err, ok := a.Value.Any().(error); ok {
		a.Value = slog.StringValue(Scrub(err))
	}
	return a
}

type handler struct {
	slog.Handler
	levels *Levels
	attrs  []slog.Attr
}

func (h *handler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= h.levels.current.Load().lowest
}

func (h *handler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level < h.threshold(r) {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

// threshold is the level of the first override that applies to the record.
func (h *handler) threshold(r slog.Record) slog.Level {
	current := h.levels.current.Load()
	attrs := slices.AppendSeq(slices.Clip(h.attrs), r.Attrs)
	for _, o := range current.overrides {
		if slices.ContainsFunc(attrs, o.appliesTo) {
			return o.Level
		}
	}
	return current.base
}

func (o Override) appliesTo(a slog.Attr) bool {
	return a.Key == o.Field && (o.Value == "" || o.Value == a.Value.String())
}

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &handler{h.Handler.WithAttrs(attrs), h.levels, slices.Concat(h.attrs, attrs)}
}

func (h *handler) WithGroup(name string) slog.Handler {
	return &handler{h.Handler.WithGroup(name), h.levels, h.attrs}
}
