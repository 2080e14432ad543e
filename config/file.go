package config

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// defaultFiles are tried in turn when no file is named.
var defaultFiles = []string{"/etc/tacet/server.yml", "/etc/ntfy/server.yml"}

// volumeFile comes last. It is where "tacet init" writes in a container, which keeps no other folder.
var volumeFile = "/var/lib/tacet/server.yml"

// readFile finds the settings file, if there is one, and returns its values.
func (d *draft) readFile(cmd *cli.Command, keys []key) ([]value, error) {
	path, source := locateFile(cmd)
	if path == "" {
		return nil, nil
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", source, path, err)
	}
	d.File = path
	pairs, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	return d.matchKeys(keys, pairs), nil
}

func locateFile(cmd *cli.Command) (path, source string) {
	if path := cmd.String(fileFlag); path != "" {
		return path, "flag --" + fileFlag
	}
	if name, path := firstVariable(Variables("config-file")...); name != "" {
		return path, "variable " + name
	}
	for _, path := range defaultFiles {
		if smallfile.Exists(path) {
			return path, "default settings file"
		}
	}
	if _, err := os.Stat(volumeFile); err == nil { // its folder is closed to other users
		return volumeFile, "default settings file"
	}
	return "", ""
}

// matchKeys gives each value in the file its key. A key with nothing after it
// counts as unset.
func (d *draft) matchKeys(keys []key, pairs []*yaml.Node) []value {
	const mostProblems = 50 // by then it is clearly some other program's file
	var values []value
	for pair := range slices.Chunk(pairs, 2) {
		if len(d.problems) == mostProblems {
			break
		}
		spelling, line := unquote(pair[0].Value), pair[0].Line
		i := slices.IndexFunc(keys, func(k key) bool { return k.isSpelled(spelling) })
		if i < 0 && slices.Contains(clientKeys, strings.ReplaceAll(spelling, "_", "-")) {
			value{key: spelling, source: d.File, node: pair[0], report: &d.report}.warn("belongs in client.yml, and is ignored here")
			continue
		} else if i < 0 {
			d.problems = append(d.problems, yamlfile.LineError(d.File, line, describeUnknown(keys, spelling)))
			continue
		}
		node := *yamlfile.Resolve(pair[1])
		if yamlfile.IsNull(&node) {
			continue
		}
		node.Line = line // a list begins on the line after its key
		v := value{key: keys[i].name, source: d.File, node: &node, report: &d.report}
		if first, twice := find(values, v.key); twice {
			v.fail(fmt.Errorf("it is already set on line %d; keep one of the two", first.node.Line))
			continue
		}
		values = append(values, v)
	}
	return values
}

// describeUnknown quotes only what looks like a key. Anything else may be a
// topic or a token that slipped out of its list.
func describeUnknown(keys []key, spelling string) string {
	if name, _, joined := strings.Cut(spelling, ":"); joined && slices.ContainsFunc(keys, func(k key) bool { return k.isSpelled(name) }) {
		return "put a space after the colon of " + name
	}
	switch nearest, alike := nearestKey(keys, spelling); {
	case alike:
		return fmt.Sprintf("unknown key %q; did you mean %s?", spelling, nearest)
	case keyLike.MatchString(spelling):
		return fmt.Sprintf("unknown key %q; remove it, or correct it", spelling)
	}
	return "unknown key; remove it, or correct it"
}

// keyLike matches words with dashes or underscores between them, which a token or a random name is not.
var keyLike = regexp.MustCompile(`^(?i:[a-z]{1,20}\d{0,3}(?:[-_.][a-z]{1,20}\d{0,3}){0,8})$`)
