package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/settings.md")

func TestManualListsEveryKey(t *testing.T) {
	const (
		path   = "../docs/settings.md"
		marker = "<!-- The rest of this page is generated from config/keys.go: go test ./config -update -->\n"
	)
	prose, tables, found := strings.Cut(string(must(os.ReadFile(path))), marker)
	switch want := workingTables() + idleTable(); {
	case !found:
		t.Fatalf("%s lacks the line %s", path, marker)
	case *update:
		writeFile(t, path, prose+marker+want)
	case tables != want:
		t.Errorf("%s is out of date; run go test ./config -update", path)
	}
}

func workingTables() string {
	var page strings.Builder
	for _, s := range new(draft).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Default | Meaning |\n|---|---|---|\n", s.title)
		for _, k := range s.keys {
			fallback, meaning := "unset", k.meaning
			if k.fallback != "" {
				fallback = "`" + k.fallback + "`"
			}
			if k.shape == shapeList {
				meaning += " (list)"
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", manualName(k), fallback, meaning)
		}
	}
	return page.String()
}

func idleTable() string {
	var reasons []string
	names := map[string][]string{}
	for _, k := range idleKeys {
		if names[k.meaning] == nil {
			reasons = append(reasons, k.meaning)
		}
		names[k.meaning] = append(names[k.meaning], manualName(k))
	}
	var page strings.Builder
	page.WriteString("\n## ntfy's other keys\n\n| Keys | Each one |\n|---|---|\n")
	for _, reason := range reasons {
		fmt.Fprintf(&page, "| %s | %s |\n", strings.Join(names[reason], ", "), reason)
	}
	return page.String()
}

func manualName(k key) string {
	if k.letter == "" {
		return "`" + k.name + "`"
	}
	return "`" + k.name + "` (`-" + k.letter + "`)"
}
