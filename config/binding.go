package config

// A binding parses a key's value into its field.
type binding struct {
	flagKind flagKind
	apply    func(value)
}

// A flagKind says what kind of flag a key has.
type flagKind int

const (
	flagText flagKind = iota
	flagToggle
	flagList
	flagRecords
)

// one binds a single value.
func one[T comparable](field *T, parse func(string) (T, error)) binding {
	return binding{flagText, func(v value) {
		v.read(func(text string) (err error) {
			*field, err = parse(text)
			return err
		})
	}}
}

func toggle(field *bool) binding {
	return binding{flagToggle, one(field, parseBool).apply}
}

// whenOn binds a toggle that has no field of its own.
func whenOn(act func(value)) binding {
	return binding{flagToggle, func(v value) {
		var on bool
		toggle(&on).apply(v)
		if on {
			act(v)
		}
	}}
}

// each binds a list whose items are added one by one.
func each(add func(item string) error) binding {
	return binding{flagList, func(v value) {
		for _, item := range v.items() {
			item.read(add)
		}
	}}
}

func list[S ~[]T, T comparable](field *S, parse func(string) (T, error)) binding {
	return each(func(text string) error {
		item, err := parse(text)
		if err == nil {
			*field = append(*field, item)
		}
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
	return binding{flagText, func(v value) { v.warn(why) }}
}
