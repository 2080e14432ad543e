package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tacet-push/tacet/matrix"
)

// matrixPayloads binds a mode for all apps, and exceptions such as org.kde.neochat:full.
func (d *draft) matrixPayloads() binding {
	return binding{flagText, func(v value) {
		each(d.addMatrixPayload).apply(v)
		d.MatrixPayload = cmp.Or(d.MatrixPayload, matrix.ModeIDs)
	}}
}

func (d *draft) addMatrixPayload(item string) error {
	colon := strings.LastIndex(item, ":")
	app := strings.TrimSpace(item[:max(0, colon)])
	mode, err := matrix.ParseMode(strings.TrimSpace(item[colon+1:]))
	switch {
	case err != nil:
		return err
	case strings.Contains(app, " "):
		return errors.New("put a comma between two items")
	case app == "" && d.MatrixPayload != "", d.MatrixAppPayloads[app] != "":
		return errors.New("it gives the same apps a second mode; keep one of the two")
	case app == "":
		d.MatrixPayload = mode
	case d.MatrixAppPayloads == nil:
		d.MatrixAppPayloads = map[string]matrix.Mode{app: mode}
	default:
		d.MatrixAppPayloads[app] = mode
	}
	return nil
}
