package template

import (
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
)

const maxFile = 128 << 10

//go:embed builtin/*.yml
var builtin embed.FS

// validName has no way to spell another folder.
var validName = regexp.MustCompile(`^[-_A-Za-z0-9]+$`)

// Sources are the templates for the parts of a message. A nil one leaves its part alone.
type Sources struct{ Message, Title, Priority, SequenceID *string }

// Load reads NAME.yml from a folder, or else the built-in template of that name.
// An error wraps ErrNotFound or ErrFile.
func Load(dir, name string) (Sources, error) {
	if !validName.MatchString(name) {
		return Sources{}, ErrNotFound
	}
	file := name + ".yml"
	content, err := readFile(dir, file)
	if err != nil {
		return Sources{}, err
	}
	if len(content) == 0 {
		if content, err = builtin.ReadFile("builtin/" + file); err != nil {
			return Sources{}, ErrNotFound
		}
	}
	sources, err := parseFile(file, content)
	if err != nil {
		return Sources{}, fmt.Errorf("%w: %w", ErrFile, err)
	}
	return sources, nil
}

var errUnreadable = fmt.Errorf("%w: the server cannot read it, or it is larger than 128 KiB", ErrFile)

// readFile returns nothing if there is no such file. Its error names no path.
func readFile(dir, name string) ([]byte, error) {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); dir == "" || err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errUnreadable
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil || len(content) > maxFile {
		return nil, errUnreadable
	}
	return content, nil
}

func parseFile(name string, content []byte) (s Sources, _ error) {
	nodes, err := yamlfile.Parse(name, content)
	if err != nil {
		return s, err
	}
	parts := map[string]**string{"message": &s.Message, "title": &s.Title, "priority": &s.Priority, "sequence-id": &s.SequenceID}
	for pair := range slices.Chunk(nodes, 2) {
		key, value := pair[0], pair[1]
		if part, known := parts[key.Value]; known && value.Decode(part) != nil {
			return s, yamlfile.LineError(name, key.Line, key.Value+" must be text; put it in single quotes, or below a |")
		}
	}
	return s, nil
}
