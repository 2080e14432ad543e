package template

import (
	"reflect"
	"slices"
)

func asList(list any) reflect.Value {
	v := reflect.ValueOf(list)
	if v.Kind() != reflect.Slice {
		panic(faultType)
	}
	return v
}

// items copies a list of any type.
func items(list any) []any {
	v := asList(list)
	copied := make([]any, v.Len())
	for i := range copied {
		copied[i] = v.Index(i).Interface()
	}
	return copied
}

// item gives nothing for an empty list.
func item(list any, i int) any {
	if v := asList(list); v.Len() > 0 {
		return v.Index(i).Interface()
	}
	return nil
}

func shorten(list any, front, back int) []any {
	if all := items(list); len(all) > 0 {
		return all[front : len(all)-back]
	}
	return nil
}

func filter(list any, keep func(any) bool) (kept []any) {
	for _, value := range items(list) {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func reverse(list any) []any {
	all := items(list)
	slices.Reverse(all)
	return all
}

// has weighs only the needle, since a comparison ends with the smaller side.
func has(m *meter, needle, list any) bool {
	if list == nil {
		return false
	}
	m.spend(asList(list).Len(), m.weigh(needle).bytes)
	return slices.ContainsFunc(items(list), func(value any) bool { return reflect.DeepEqual(needle, value) })
}

func uniq(m *meter, list any) (distinct []any) {
	for _, value := range items(list) {
		if !has(m, value, distinct) {
			distinct = append(distinct, value)
		}
	}
	return distinct
}

func without(m *meter, list any, unwanted ...any) []any {
	return slices.DeleteFunc(items(list), func(value any) bool { return has(m, value, unwanted) })
}

func slice(list any, bounds ...any) any {
	v := asList(list)
	if v.Len() == 0 {
		return nil
	}
	span := [2]int{0, v.Len()}
	for i := range min(len(bounds), len(span)) {
		span[i] = int(toInt(bounds[i]))
	}
	return v.Slice3(0, v.Len(), v.Len()).Slice(span[0], span[1]).Interface() // never into spare capacity
}

func concat(lists ...any) (all []any) {
	for _, list := range lists {
		fit(len(all)+asList(list).Len(), itemSize)
		all = append(all, items(list)...)
	}
	return all
}

func chunk(size int, list any) [][]any {
	if size < 1 || (asList(list).Len()-1)/size >= maxCount {
		panic(faultCount)
	}
	return slices.AppendSeq([][]any{}, slices.Chunk(items(list), size))
}
