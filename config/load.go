package config

import (
	"errors"
	"net"
	"os"
	"slices"

	"github.com/urfave/cli/v3"
)

// Load reads the settings for a command that has Flags or AccessFlags. A flag
// beats a variable, which beats the file. It touches no network, and each call
// reads the file anew. The error has one line for each problem.
func Load(cmd *cli.Command) (*Config, error) {
	d, err := newDraft(cmd)
	if err != nil {
		return nil, err
	}
	return d.finish()
}

// LoadForServing is Load, plus what only a server needs: a listener, a usable
// certificate, and the addresses of the hosts that are given by name.
func LoadForServing(cmd *cli.Command) (*Config, error) {
	d, err := newDraft(cmd)
	if err != nil {
		return nil, err
	}
	d.checkListeners()
	d.checkOneStore()
	d.resolveHosts(net.DefaultResolver.LookupNetIP)
	return d.finish()
}

// A draft is a Config in the making.
type draft struct {
	Config
	report
	chosen     []value // for each key, the value from the strongest source
	namedHosts []namedHost
}

// newDraft fails only when the file cannot be read at all. Other problems go
// into the draft's report.
func newDraft(cmd *cli.Command) (*draft, error) {
	d := new(draft)
	keys := d.keys()
	inFile, err := d.readFile(cmd, keys)
	if err != nil {
		return nil, err
	}
	flagged := cmd.FlagNames() // asking for each key would search all flags each time
	for _, k := range keys {
		v := k.choose(cmd, flagged, inFile)
		v.report = &d.report
		d.chosen = append(d.chosen, v)
		if !v.isEmpty() || k.defaultText != "" {
			k.apply(v)
		}
	}
	d.deriveDefaults()
	d.deriveWake()
	d.checkCluster()
	d.checkAccess()
	d.checkFilesDiffer()
	d.checkMessages()
	d.checkCutShort()
	d.checkNeeds()
	d.checkWeb()
	d.checkPrivate()
	d.checkACME()
	d.checkPlainHTTP()
	d.checkUpstream()
	d.checkMarmot()
	return d, nil
}

// choose returns the key's value from the strongest source that has one.
func (k key) choose(cmd *cli.Command, flagged []string, inFile []value) value {
	if slices.Contains(flagged, k.name) {
		return value{key: k.name, source: "flag --" + k.name, node: k.flagNode(cmd)}
	}
	if name, text := firstVariable(k.variables()...); name != "" {
		return value{key: k.name, source: "variable " + name, node: textNode(text)}
	}
	if v, ok := find(inFile, k.name); ok {
		return v
	}
	return value{key: k.name, source: "default", node: textNode(k.defaultText)}
}

// firstVariable returns the first of the variables that is not empty.
func firstVariable(names ...string) (name, text string) {
	for _, name := range names {
		if text := unquote(os.Getenv(name)); text != "" {
			return name, text
		}
	}
	return "", ""
}

func find(values []value, name string) (value, bool) {
	if i := slices.IndexFunc(values, func(v value) bool { return v.key == name }); i >= 0 {
		return values[i], true
	}
	return value{}, false
}

// valueOf returns the value that was chosen for a declared key.
func (d *draft) valueOf(name string) value {
	v, _ := find(d.chosen, name)
	return v
}

func (d *draft) finish() (*Config, error) {
	if err := errors.Join(d.problems...); err != nil {
		return nil, err
	}
	config := d.Config
	config.Warnings, config.texts = d.warnings, d.chosenTexts()
	return &config, nil
}
