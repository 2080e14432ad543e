package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	pageLink    = regexp.MustCompile(`\]\(([^):\s]+)\)`) // one with a colon leads outside
	pageHeading = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must.Succeed(t, err)
	return fencedCode.ReplaceAllString(string(content), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range pageHeading.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	top, err := filepath.Glob(filepath.Join(moduleRoot, "*.md"))
	must.Succeed(t, err)
	docs, err := filepath.Glob(filepath.Join(moduleRoot, "docs", "*.md"))
	must.Succeed(t, err)
	linked := make(map[string]bool)
	for _, page := range append(top, docs...) {
		for _, link := range pageLink.FindAllStringSubmatch(prose(t, page), -1) {
			name, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, name)
			} else if anchor != "" && !slices.Contains(anchorsOf(prose(t, target)), anchor) {
				t.Errorf("%s links to %s, which is no heading", page, link[1])
			}
		}
	}
	if len(docs) == 0 {
		t.Error("found no pages")
	}
	for _, page := range docs {
		if !linked[page] {
			t.Errorf("no page links to %s", page)
		}
	}
}
