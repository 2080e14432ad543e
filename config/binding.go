package config

// A binding parses a key's value into its field.
type binding struct {
	shape shape
	apply func(value)
}

// A shape says what kind of flag a key has.
type shape int

const (
	shapeText shape = iota
	shapeToggle
	shapeList
	shapeRecords
)

// one binds a single value.
func one[T comparable](field *T, parse func(string) (T, error)) binding {
	return binding{shapeText, func(v value) {
		v.read(func(text string) (err error) {
			*field, err = parse(text)
			return err
		})
	}}
}

func toggle(field *bool) binding {
	return binding{shapeToggle, one(field, parseBool).apply}
}

// whenOn binds a toggle that has no field of its own.
func whenOn(act func(value)) binding {
	return binding{shapeToggle, func(v value) {
		var on bool
		toggle(&on).apply(v)
		if on {
			act(v)
		}
	}}
}

// each binds a list whose items are added one by one.
func each(add func(item string) error) binding {
	return binding{shapeList, func(v value) {
		for _, item := range v.items() {
			item.read(add)
		}
	}}
}

func list[S ~[]T, T comparable](field *S, parse func(string) (T, error)) binding {
	return each(func(text string) error {
		item, err := parse(text)
		*field = append(*field, item)
		return err
	})
}

// listeners binds a list of addresses, in which "-" stands for none.
func listeners(field *[]string) binding {
	return each(func(text string) error {
		address, err := parseListenAddress(text)
		if address != "" {
			*field = append(*field, address)
		}
		return err
	})
}

func ignored(why string) binding {
	return binding{shapeText, func(v value) { v.warn(why) }}
}
