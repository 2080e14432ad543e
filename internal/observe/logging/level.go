package logging

import (
	"errors"
	"log/slog"
	"regexp"
	"strings"
)

// LevelTrace is one step below debug: a line for every request.
const LevelTrace = slog.LevelDebug - 4

// ParseLevel reads one of ntfy's level names.
func ParseLevel(word string) (slog.Level, error) {
	switch strings.ToLower(word) {
	case "trace":
		return LevelTrace, nil
	case "debug":
		return slog.LevelDebug, nil
	case "info":
		return slog.LevelInfo, nil
	case "warn", "warning":
		return slog.LevelWarn, nil
	case "error", "fatal":
		return slog.LevelError, nil
	}
	return 0, errors.New("a level is trace, debug, info, warn or error")
}

// An Override sets the level for the lines that carry a field.
type Override struct {
	Field string
	Value string // empty for any value
	Level slog.Level
}

var overrideText = regexp.MustCompile(`^([^=\s]+?)(?:\s*=\s*(\S+?))?\s*->\s*(\w+)$`)

// ParseOverride reads an item of log-level-overrides.
func ParseOverride(item string) (Override, error) {
	parts := overrideText.FindStringSubmatch(strings.TrimSpace(item))
	if parts == nil {
		return Override{}, errors.New(`expected "field=value -> level" or "field -> level"`)
	}
	level, err := ParseLevel(parts[3])
	return Override{Field: parts[1], Value: parts[2], Level: level}, err
}
