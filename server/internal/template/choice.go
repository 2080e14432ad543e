package template

import (
	"fmt"
	"reflect"
	"slices"
	"text/template"
)

// equalsAny replaces the built-in eq, whose error prints the values, however large.
func equalsAny(a, b any, others ...any) bool {
	return equals(a, b) || slices.ContainsFunc(others, func(other any) bool { return equals(a, other) })
}

func equals(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	switch {
	case a == nil || b == nil:
		return a == b
	case (x.CanInt() || x.CanUint()) && (y.CanInt() || y.CanUint()):
		return toInt(a) == toInt(b)
	case x.Kind() != y.Kind() || !x.Type().Comparable():
		panic(faultCompare)
	}
	return a == b
}

func empty(value any) bool {
	truth, _ := template.IsTrue(value)
	return !truth
}

func coalesce(values ...any) any {
	for _, value := range values {
		if !empty(value) {
			return value
		}
	}
	return nil
}

func orDefault(fallback any, given ...any) any {
	if len(given) == 0 || empty(given[0]) {
		return fallback
	}
	return given[0]
}

func ternary(yes, no any, condition bool) any {
	if condition {
		return yes
	}
	return no
}

func typeOf(value any) string { return fmt.Sprintf("%T", value) }
