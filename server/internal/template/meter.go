package template

import (
	"context"
	"reflect"
)

const (
	maxSteps = 250_000  // about one for each word of the template that is run
	maxBytes = 16 << 20 // read and made in all, whether or not they are kept
	maxValue = 2 << 20  // of one text or list, or of what is printed at once
	maxDepth = 100      // of a value that is printed or compared

	itemSize  = 16 // of a place in a list
	entrySize = 64 // of a place in a dict
)

// A meter holds what one run may still spend. Its methods panic when that is too
// little, so they are only for functions that text/template calls.
type meter struct {
	ctx          context.Context
	steps, bytes int64
	patterns     map[string]pattern
}

func newMeter(ctx context.Context) *meter {
	return &meter{ctx: ctx, steps: maxSteps, bytes: maxBytes, patterns: make(map[string]pattern)}
}

func (m *meter) step(n int64) {
	m.steps -= n
	if m.steps < 0 {
		panic(ErrTooSlow)
	}
	if m.ctx.Err() != nil {
		panic(context.Cause(m.ctx))
	}
}

// spend pays for count pieces of a size.
func (m *meter) spend(count, size int) {
	m.bytes -= int64(count) * int64(size)
	if m.bytes < 0 {
		panic(faultMemory)
	}
}

// fit refuses a value of count pieces of a size, before it is made.
func fit(count, size int) {
	if size > 0 && count > maxValue/size {
		panic(faultMemory)
	}
}

// handle pays for a text or list that goes into or out of a function, though not
// for what the list's items hold.
func (m *meter) handle(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		m.handle(v.Elem())
	case reflect.String:
		fit(v.Len(), 1)
		m.spend(v.Len(), 1)
	case reflect.Slice:
		fit(v.Len(), itemSize)
		m.spend(v.Len(), itemSize)
	}
}

// A weight is the size of a value with all that is shared written out.
type weight struct{ items, bytes int }

// weigh pays for a value in full. It comes before anything that walks one: set
// changes a dict in place, so what was small when it was made may now be endless.
func (m *meter) weigh(value any) weight {
	var w weight
	w.add(reflect.ValueOf(value), 0)
	m.spend(w.bytes, 1)
	return w
}

func (w *weight) add(v reflect.Value, depth int) {
	if depth > maxDepth {
		panic(faultDepth)
	}
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	w.items++
	w.bytes += itemSize + 2*depth // toPrettyJSON indents
	switch v.Kind() {
	case reflect.String:
		w.bytes += v.Len()
	case reflect.Slice:
		for i := range v.Len() {
			w.add(v.Index(i), depth+1)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			w.add(key, depth+1)
			w.add(value, depth+1)
		}
	case reflect.Struct: // a time
		w.items += v.NumField()
	case reflect.Pointer: // a time zone, of which printf can show every change of the clocks
		w.items += 2000
	}
	fit(w.bytes, 1)
}

// pass pays for a value in a pipeline, and hands it on unchanged.
func (m *meter) pass(value any) any {
	m.weigh(value)
	return value
}

// toll pays for steps from inside a template, where it prints nothing.
func (m *meter) toll(steps int64) string {
	m.step(steps)
	return ""
}

// bind returns a function that pays for its arguments and its result. One that
// can do much more than read and copy those takes the meter as its first
// parameter, which the template does not see, and pays for the rest beforehand.
func (m *meter) bind(function any) any {
	f := reflect.ValueOf(function)
	var hidden []reflect.Value
	var in []reflect.Type
	for parameter := range f.Type().Ins() {
		if parameter == reflect.TypeFor[*meter]() {
			hidden = append(hidden, reflect.ValueOf(m))
		} else {
			in = append(in, parameter)
		}
	}
	call, variadic := f.Call, f.Type().IsVariadic()
	if variadic {
		call = f.CallSlice
	}
	signature := reflect.FuncOf(in, []reflect.Type{f.Type().Out(0)}, variadic)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		m.step(1)
		for _, arg := range args {
			m.handle(arg)
		}
		if variadic {
			for _, arg := range args[len(args)-1].Seq2() {
				m.handle(arg)
			}
		}
		result := call(append(hidden[:len(hidden):len(hidden)], args...))
		m.handle(result[0])
		return result
	}).Interface()
}
