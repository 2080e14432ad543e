package config

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
)

// required, in place of a default, marks a field that a record must have.
const required = "required"

// records binds a list whose items have fields. A flag or a variable gives it as
// YAML or JSON in one text.
func records(add func(value)) binding {
	return binding{flagRecords, func(v value) {
		if v.node.Kind == yaml.ScalarNode {
			var document yaml.Node
			if yaml.Unmarshal([]byte(v.text()), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind == yaml.ScalarNode {
				v.fail(errors.New("write a list whose items have fields, like [{name: value, name: value}]"))
				return
			}
			v.node = document.Content[0]
		}
		for _, item := range v.items() {
			add(item)
		}
	}}
}

// record binds a value that has fields of its own, declared as keys are.
func record(fields []key) binding {
	return binding{flagRecords, func(v value) {
		if v.node.Kind != yaml.MappingNode {
			v.fail(fmt.Errorf("it takes fields, such as %s; check the indentation, and put a space after each colon", fields[0].name))
			return
		}
		given := v.fields(fields)
		for _, k := range fields {
			field, ok := given[k.name]
			switch {
			case k.defaultText == required && (!ok || field.isEmpty()):
				v.fail(fmt.Errorf("it needs %s", k.name))
			case !ok && k.defaultText != "":
				k.apply(v.field(k.name, textNode(k.defaultText)))
			case ok && (!field.isEmpty() || k.defaultText != ""):
				k.apply(field)
			}
		}
	}}
}

func (v value) field(name string, node *yaml.Node) value {
	return value{key: name + " in " + v.name(), source: v.source, node: node, report: v.report}
}

// fields returns a mapping's values under the names of their keys.
func (v value) fields(keys []key) map[string]value {
	given := make(map[string]value)
	for pair := range slices.Chunk(v.node.Content, 2) {
		spelling := unquote(pair[0].Value)
		i := slices.IndexFunc(keys, func(k key) bool { return k.isSpelled(spelling) })
		at := v
		at.node = pair[0]
		if i < 0 {
			at.fail(errors.New(describeUnknown(keys, spelling)))
		} else if _, twice := given[keys[i].name]; twice {
			at.fail(fmt.Errorf("it has %s twice; keep one, or begin the next item with a dash", keys[i].name))
		} else if node := yamlfile.Resolve(pair[1]); !yamlfile.IsNull(node) {
			given[keys[i].name] = v.field(keys[i].name, node)
		}
	}
	return given
}
