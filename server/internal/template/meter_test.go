package template

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
)

const (
	long   = `{{$s := repeat 9999 "aaaaaaaaaa"}}`
	cyclic = `{{$d := dict}}{{$_ := set $d "d" $d}}`
	shared = `{{$d := list 1}}{{range 60}}{{$d = list $d $d}}{{end}}`
	// grown is small until after its parts have been put in.
	grown = `{{$d := dict}}{{$e := $d}}{{range 60}}{{$f := dict}}{{$_ := set (set $e "a" $f) "b" $f}}{{$e = $f}}{{end}}`
)

func runaways() map[string]error {
	cases := map[string]error{
		`{{range 1000000000}}{{end}}`:                                                      ErrTooSlow,
		`{{range 999}}{{range 999}}{{range 999}}{{end}}{{end}}{{end}}`:                     ErrTooSlow,
		`{{range 1000000000}}{{continue}}{{end}}`:                                          ErrTooSlow,
		`{{range 1000000000}}` + strings.Repeat("x", 99) + `{{end}}`:                       faultOutput,
		`{{$s := "a"}}{{range 99}}{{$s = print $s $s}}{{end}}`:                             faultMemory,
		`{{$s := "\\"}}{{range 99}}{{$s = quote $s}}{{end}}`:                               faultMemory,
		`{{$s := "1"}}{{range 99}}{{$s = (toDate "" "").Format (print $s "_" $s)}}{{end}}`: faultMemory,
		`{{$l := list 1}}{{range 99}}{{$l = concat $l $l}}{{end}}`:                         faultMemory,
		`{{printf "%999999999d" 1}}`:                                                       faultMemory,
		`{{printf "%5 %999999d" 1 (until 999)}}`:                                           faultMemory,
		`{{printf (repeat 999 "%[1]*[1]d") 999999}}`:                                       faultMemory,
		`{{repeat 1000000000 "a"}}`:                                                        faultCount,
		`{{indent 1000000000 "x"}}`:                                                        faultCount,
		`{{until 1000000000}}`:                                                             faultCount,
		`{{seq 0 -1 -1000000000}}`:                                                         faultCount,
		`{{indent 9999 (repeat 9999 "\n")}}`:                                               faultMemory,
		`{{uniq (until 9999)}}`:                                                            faultMemory,
		`{{regexMatch (repeat 100 "(a?){1000}") "a"}}`:                                     faultMemory,
		long + `{{printf (repeat 999 "%[1]s") $s}}`:                                        faultMemory,
		long + `{{replace "" $s $s}}`:                                                      faultMemory,
		long + `{{join $s (until 9999)}}`:                                                  faultMemory,
		long + `{{range 9999}}{{if lt $s $s}}{{end}}{{end}}`:                               faultMemory,
		long + `{{regexReplaceAll "a" (trunc 999 $s) $s}}`:                                 faultMemory,
		long + `{{regexReplaceAll ".+" $s (repeat 999 "$0")}}`:                             faultMemory,
		long + `{{regexFindAll "a*b|a" $s -1}}`:                                            ErrTooSlow,
		long + `{{regexMatch "(a?){999}b" $s}}`:                                            ErrTooSlow,
		cyclic + `{{eq $d $d}}`:                                                            faultCompare,
		"{{" + strings.Repeat("(", 9000) + "1" + strings.Repeat(")", 9000) + "}}":          faultNesting,
		strings.Repeat("{{if 1}}", 2000) + strings.Repeat("{{end}}", 2000):                 faultNesting,
		`{{fromJSON (print (repeat 9000 "[") (repeat 9000 "]"))}}`:                         faultDepth,
	}
	for _, use := range []string{
		"$d", "print $d", `printf "%v" $d`, "toJSON $d", "toPrettyJSON $d", "html $d", "cat $d", `join "" $d`,
		"dict $d 1", "deepEqual $d $d", "uniq (list $d $d)", "toDecimal $d", "lt $d $d", "now.Format $d",
	} {
		use = "{{" + use + "}}"
		cases[cyclic+use], cases[shared+use], cases[grown+use] = faultDepth, faultMemory, faultMemory
	}
	return cases
}

// The clock stands still in a bubble, so it is the meter that stops these, and a
// goroutine that is left behind fails the test.
func TestRunawaysStop(t *testing.T) {
	allocated := func() uint64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.TotalAlloc
	}
	synctest.Test(t, func(t *testing.T) {
		for source, want := range runaways() {
			before := allocated()
			_, err := Render(t.Context(), source, []byte(sample))
			if used := allocated() - before; !errors.Is(err, want) || used > 4*maxBytes {
				t.Errorf("%.200s\n got %v after allocating %d MiB\nwant %v", source, err, used>>20, want)
			}
		}
	})
}

func TestTheBudgetIsAQuarterOfAMillionSteps(t *testing.T) {
	// Each turn pays 1,000 steps for its body, and skips it.
	body := "{{continue}}" + strings.Repeat("{{1}}", 499) + "{{end}}"
	expectText(t, "{{range 249}}"+body+"done", sample, "done")
	if _, err := Render(t.Context(), "{{range 250}}"+body, []byte(sample)); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v, want %v", err, ErrTooSlow)
	}
}

func TestHonestWorkFits(t *testing.T) {
	item := `{"name":"disk","tags":["a","b"],"text":"` + strings.Repeat("word ", 14) + `"}`
	document := `{"items":[` + strings.Repeat(item+",", 999) + item + `]}`
	expectText(t, `{{$n := 0}}{{range .items}}{{if and (hasKey $ "items") (has "a" .tags)}}
		{{- $n = add $n (regexReplaceAll "\\s+" .text "" | printf "%s" | len)}}{{end}}{{end}}{{$n}} {{toJSON . | len}}`,
		document, "56000 113011")
}

func TestDeepData(t *testing.T) {
	deep := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	expectText(t, "{{len .}}", deep(9000), "1")
	if _, err := Render(t.Context(), "", []byte(deep(60000))); !errors.Is(err, ErrData) {
		t.Errorf("got %v, want %v", err, ErrData)
	}
}

func TestEndsWithItsCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	program, _ := compile("{{range 1000000000}}{{end}}", newMeter(ctx))
	if err := program.Execute(new(output), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("while running: got %v", err)
	}
	if _, err := Render(ctx, "{{", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("before it began: got %v", err)
	}
}
