// Package template turns the JSON of a webhook into the text of a message, with
// Go templates and the functions that ntfy offers.
//
// Anyone who may publish may send a template, and text/template cannot be
// interrupted. So each template is rewritten to pay a meter as it goes, and runs
// on the caller's goroutine until it ends or can pay no more.
package template

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const (
	maxSource = 32 << 10
	maxOutput = 1 << 20

	// maxTime is a backstop for work that the meter underrates. It is far more than
	// a whole budget takes, so that a busy machine refuses nothing honest.
	maxTime = 5 * time.Second
)

// Render runs a template over a JSON document. The result is trimmed UTF-8, in which
// \n has become a line break. An error wraps one of this package's or the context's, and
// quotes neither the template nor the document. The caller bounds how many run at once.
func Render(ctx context.Context, source string, document []byte) (string, error) {
	if len(source) > maxSource {
		return "", ErrTooLong
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, ErrTooSlow)
	defer cancel()

	var data any
	if err := lenient.JSON(document, &data); err != nil {
		return "", fmt.Errorf("%w: %w", ErrData, err)
	}
	program, err := compile(source, newMeter(ctx))
	if err != nil {
		return "", err
	}
	var out output
	if err := program.Execute(&out, data); err != nil {
		return "", runError(err)
	}
	text := strings.TrimSpace(strings.ReplaceAll(string(out), `\n`, "\n"))
	return string([]rune(text)), nil // trunc and substr can cut a character in two
}

type output []byte

func (o *output) Write(p []byte) (int, error) {
	if len(*o)+len(p) > maxOutput {
		return 0, faultOutput
	}
	*o = append(*o, p...)
	return len(p), nil
}
