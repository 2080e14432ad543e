//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

// A figure is one measured quantity, and what tacet must reach.
type figure struct {
	label, unit string
	target      target
}

// A target compares tacet with the tuned ntfy, or with a fixed number.
type target struct {
	text     string
	relative bool
	met      func(tacet, tuned float64) bool
}

func times(n float64) target {
	return target{fmt.Sprintf("%g x", n), true, func(tacet, tuned float64) bool { return tacet >= n*tuned }}
}

func fraction(n float64) target {
	return target{fmt.Sprintf("1/%g", n), true, func(tacet, tuned float64) bool { return tacet <= tuned/n }}
}

func atMost(n float64) target {
	return target{fmt.Sprint(n), false, func(tacet, _ float64) bool { return tacet <= n }}
}

var zero = target{"0", false, func(tacet, _ float64) bool { return tacet == 0 }}

// A row is a figure's samples, by server.
type row struct {
	figure
	samples map[string][]float64
}

// report prints the medians, and fails if a target was missed.
func report(w io.Writer, subjects []subject, rows []row) (err error) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "\n\t")
	for _, s := range subjects {
		fmt.Fprint(table, s.name, "\t")
	}
	fmt.Fprintln(table, "tacet/tuned\tmust")
	for _, r := range rows {
		fmt.Fprintf(table, "%s (%s)\t", r.label, r.unit)
		for _, s := range subjects {
			fmt.Fprint(table, number(r.median(s.name)), "\t")
		}
		verdict, missed := r.verdict()
		fmt.Fprintf(table, "%s\t%s\n", number(r.median("tacet")/r.median("tuned")), verdict)
		if missed {
			err = errors.Join(err, fmt.Errorf("missed: %s", r.label))
		}
	}
	return err
}

func (r row) verdict() (text string, missed bool) {
	tacet, tuned := r.median("tacet"), r.median("tuned")
	if !r.target.relative && len(r.samples["tacet"]) > 0 {
		tacet = slices.Max(r.samples["tacet"]) // a median would hide one bad run
	}
	switch {
	case r.target.met == nil || math.IsNaN(tacet) || r.target.relative && math.IsNaN(tuned):
		return r.target.text, false
	case r.target.met(tacet, tuned):
		return r.target.text + " met", false
	}
	return r.target.text + " MISSED", true
}

func (r row) median(server string) float64 { return quantile(r.samples[server], 0.5) }

// quantile is NaN for no samples.
func quantile(samples []float64, q float64) float64 {
	if len(samples) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(samples))[min(int(q*float64(len(samples))), len(samples)-1)]
}

// number keeps three significant digits, or all that are before the point.
func number(v float64) string {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return "-"
	case math.Abs(v) >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
