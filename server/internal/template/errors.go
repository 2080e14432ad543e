package template

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// The reasons why there is no text.
var (
	ErrNotFound = errors.New("no such template")
	ErrFile     = errors.New("the template file is invalid")
	ErrData     = errors.New("a template needs a JSON body")
	ErrTooLong  = errors.New("the template is longer than 32 KiB")
	ErrSyntax   = errors.New("the template cannot be parsed")
	ErrBanned   = errors.New("a template cannot use call, template, define or block")
	ErrFailed   = errors.New("the template failed")
	ErrTooSlow  = errors.New("the template takes too long")
)

// A fault is a cause that is safe to show. Functions panic with one, which
// text/template turns into the error of the run.
type fault string

func (f fault) Error() string { return string(f) }

const (
	faultOutput   fault = "it prints more than 1 MiB"
	faultMemory   fault = "it needs too much memory"
	faultDepth    fault = "a value is nested too deeply, or contains itself"
	faultCount    fault = "a count is negative or too large"
	faultType     fault = "a value has the wrong type"
	faultCompare  fault = "the values cannot be compared; a number from JSON needs one like 1.0"
	faultPattern  fault = "a regular expression is invalid or longer than 1024 bytes"
	faultFail     fault = "it called fail"
	faultFunction fault = "there is no such function"
	faultNesting  fault = "it is nested too deeply"
)

// rewordings stand in for the errors of text/template, which quote their input.
var rewordings = []struct {
	phrase string
	fault  fault
}{
	{"undefined variable", "a variable is not declared"},
	{"unexpected EOF", "an {{end}} is missing"},
	{"unclosed", "an action, a bracket or a comment is not closed"},
	{"unterminated", "a quote is not closed"},
	{"wrong number of args", "a function has the wrong number of arguments"},
	{"nil pointer evaluating", "it asks for a field of null"},
	{"can't evaluate field", "it asks for a field of something that is not an object"},
	{"can't iterate over", "it ranges over something that is not a list"},
	{"out of range", "an index is out of range"},
	{"divide by zero", "it divides by zero"},
	{"for comparison", faultCompare},
	{"wrong type for value", faultType},
	{"invalid value; expected", "a value is missing"},
	{"error calling", "a function cannot use its arguments"},
}

const treeName = "tacet"

var errorLine = regexp.MustCompile(`^template: ` + treeName + `:(\d+)`)

// reword keeps only the line and the kind of an error from text/template.
func reword(kind, err error) error {
	text := err.Error()
	if line := errorLine.FindStringSubmatch(text); line != nil {
		kind = fmt.Errorf("%w: line %s", kind, line[1])
	}
	if f, ok := errors.AsType[fault](err); ok {
		return fmt.Errorf("%w: %w", kind, f)
	}
	for _, r := range rewordings {
		if strings.Contains(text, r.phrase) {
			return fmt.Errorf("%w: %w", kind, r.fault)
		}
	}
	return kind
}

func runError(err error) error {
	for _, stop := range []error{ErrTooSlow, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, stop) {
			return stop
		}
	}
	return reword(ErrFailed, err)
}
