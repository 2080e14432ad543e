package template

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// toInt gives 0 for what is not a number.
func toInt(value any) int64 {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return parseInt(v.String(), 10)
	case v.CanInt():
		return v.Int()
	}
	return int64(toFloat(value))
}

func parseInt(s string, base int) int64 {
	if n, err := strconv.ParseInt(s, base, 64); err == nil {
		return n
	}
	return 0
}

// toFloat gives 0 for what is not a number.
func toFloat(value any) float64 {
	switch v := reflect.ValueOf(value); {
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	case v.Kind() == reflect.String:
		if n, err := strconv.ParseFloat(v.String(), 64); err == nil {
			return n
		}
	}
	return 0
}

func folding[N any](convert func(any) N, combine func(N, N) N) func(any, ...any) N {
	return func(first any, others ...any) N {
		result := convert(first)
		for _, other := range others {
			result = combine(result, convert(other))
		}
		return result
	}
}

// round goes up from a threshold, which is a half unless given. As in ntfy, a
// negative number always goes down.
func round(value any, places int, threshold ...float64) float64 {
	scale := math.Pow10(places)
	scaled := toFloat(value) * scale
	if _, fraction := math.Modf(scaled); fraction >= append(threshold, 0.5)[0] {
		return math.Ceil(scaled) / scale
	}
	return math.Floor(scaled) / scale
}

func direction(from, to int) int { return cmp.Or(cmp.Compare(to, from), 1) }

func untilStep(start, stop, step int) (numbers []int) {
	for n := start; step > 0 && n < stop || step < 0 && n > stop; n += step {
		if len(numbers) == maxCount {
			panic(faultCount)
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// seq takes the arguments of the Unix command: [first [step]] last.
func seq(args ...int) string {
	if len(args) == 0 || len(args) > 3 {
		return ""
	}
	first, last := 1, args[len(args)-1]
	if len(args) > 1 {
		first = args[0]
	}
	step := direction(first, last)
	stop := last + step
	if len(args) == 3 {
		step = args[1]
	}
	return strings.Trim(fmt.Sprint(untilStep(first, stop, step)), "[]")
}
