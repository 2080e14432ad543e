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

const manualAddress, manualMailAddress = "127.0.0.1:2586", "127.0.0.1:2525"

var manualPages = []string{"publish.md", "subscribe.md", "templates.md", "accounts.md", "recipes.md"}

var (
	consoleBlock  = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	settingsBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```$")
	// A command goes on after a backslash, and inside single quotes.
	promptedCommand = regexp.MustCompile(`(?m)^\$ ((?:\\[\s\S]|"(?:\\.|[^"])*"|'[^']*'|.)*)\n`)

	printedTime   = regexp.MustCompile(`("(?:time|expires|last_access|reset_at)"):[1-9]\d*`)
	printedRandom = regexp.MustCompile(`(?:"id":"|/file/|\btk_|\bst_)([-\w]+)`)
)

type manualExample struct{ command, output string }

func manualExamples(page string) (examples []manualExample) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		outputs := promptedCommand.Split(block[1], -1)[1:]
		for i, command := range promptedCommand.FindAllStringSubmatch(block[1], -1) {
			examples = append(examples, manualExample{command[1], outputs[i]})
		}
	}
	return examples
}

// A pupil types the examples of a page, in order, against one server.
type pupil struct {
	*installation
	sh, mailAddress string
	actual          map[string]string // for each ID or token that the page has printed
}

// newPupil starts a server with the settings that the page gives before its first example.
func newPupil(t *testing.T, page string) *pupil {
	t.Helper()
	systemProgram(t, "curl")
	p := &pupil{newInstallation(t), systemProgram(t, "sh"), freeAddress(t), map[string]string{}}
	for _, name := range []string{"amtool", "apprise"} {
		if strings.Contains(page, "\n$ "+name+" ") {
			p.setenv("PATH=" + filepath.Dir(peerProgram(t, name)) + ":" + os.Getenv("PATH"))
		}
	}
	introduction, _, _ := strings.Cut(page, "```console")
	if settings := settingsBlock.FindStringSubmatch(introduction); settings != nil {
		p.setenv("NTFY_CONFIG_FILE=" + p.write("server.yml", []byte(p.localise(settings[1]))))
	}
	if strings.Contains(introduction, "an admin `root` with the password `secret`") {
		p.setenv("NTFY_PASSWORD=secret")
		p.run("user", "add", "--role=admin", "root")
	}
	p.start()
	return p
}

// localise puts this server's addresses, IDs and tokens in place of the page's.
func (p *pupil) localise(text string) string {
	pairs := []string{manualAddress, strings.TrimPrefix(p.baseURL, "http://"), manualMailAddress, p.mailAddress}
	for printed, actual := range p.actual {
		pairs = append(pairs, printed, actual)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (p *pupil) output(example manualExample) string {
	p.t.Helper()
	command := p.localise(example.command)
	if !strings.HasPrefix(command, "curl -N ") {
		return outputOf(p.t, p.command(p.sh, "-c", command))
	}
	stream := launch(p.t, p.command(p.sh, "-c", "exec "+command))
	stream.await("the lines that the page shows", func() bool {
		return len(stream.stdout.lines()) >= strings.Count(example.output, "\n")
	})
	return stream.stdout.String()
}

func (p *pupil) try(example manualExample) {
	p.t.Helper()
	got := p.output(example)
	printed, actual := printedRandom.FindAllStringSubmatch(example.output, -1), printedRandom.FindAllStringSubmatch(got, -1)
	for i := range min(len(printed), len(actual)) {
		if _, known := p.actual[printed[i][1]]; !known && len(printed[i][1]) == len(actual[i][1]) {
			p.actual[printed[i][1]] = actual[i][1]
		}
	}
	timeless := func(text string) []string {
		return strings.Split(strings.TrimSpace(printedTime.ReplaceAllString(text, "$1")), "\n")
	}
	if !slices.Equal(timeless(got), timeless(p.localise(example.output))) {
		p.t.Errorf("$ %s\n%s\nbut the page has\n%s", example.command, got, example.output)
	}
}

func TestManualExamples(t *testing.T) {
	t.Parallel()
	for _, name := range manualPages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(filepath.Join(moduleRoot, "docs", name))
			must.Succeed(t, err)
			page := strings.ReplaceAll(string(content), "\n   ", "\n") // the examples in numbered steps
			examples := manualExamples(page)
			if prompts := strings.Count(page, "\n$ "); prompts == 0 || len(examples) != prompts {
				t.Fatalf("found %d examples for %d prompts", len(examples), prompts)
			}
			p := newPupil(t, page)
			for _, example := range examples {
				p.try(example)
			}
		})
	}
}
