package template

import (
	"maps"
	"slices"
)

// A dict is also what a JSON object becomes.
type dict = map[string]any

func newDict(m *meter, pairs ...any) dict {
	m.spend(len(pairs), entrySize)
	d := make(dict)
	for pair := range slices.Chunk(pairs, 2) {
		d[toString(m, pair[0])] = append(pair, "")[1]
	}
	return d
}

// keys sorts those of each dict, so that the same input gives the same message.
func keys(m *meter, dicts ...dict) (all []string) {
	for _, d := range dicts {
		names := slices.Collect(maps.Keys(d))
		m.weigh(names)
		slices.Sort(names)
		all = append(all, names...)
	}
	return all
}

func values(m *meter, d dict) (all []any) {
	for _, key := range keys(m, d) {
		all = append(all, d[key])
	}
	return all
}

func pluck(m *meter, key string, dicts ...dict) (found []any) {
	m.spend(len(dicts), len(key))
	for _, d := range dicts {
		if value, ok := d[key]; ok {
			found = append(found, value)
		}
	}
	return found
}

func pick(m *meter, d dict, wanted ...string) dict {
	m.spend(len(wanted), entrySize)
	picked := make(dict)
	for _, key := range wanted {
		if value, ok := d[key]; ok {
			picked[key] = value
		}
	}
	return picked
}

func omit(m *meter, d dict, unwanted ...string) dict {
	kept := pick(m, d, keys(m, d)...)
	for _, key := range unwanted {
		delete(kept, key)
	}
	return kept
}

// dig takes one key or more, a fallback and a dict.
func dig(key, second, third any, others ...any) any {
	args := append([]any{key, second, third}, others...)
	path, fallback, value := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
	for _, step := range path {
		d, isDict := value.(dict)
		name, isText := step.(string)
		if !isDict || !isText {
			panic(faultType)
		}
		var found bool
		if value, found = d[name]; !found {
			return fallback
		}
	}
	return value
}
