package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// Where the package and the image keep things. Tests move them.
var (
	settingsFolder = "/etc/tacet"
	stateFolder    = "/var/lib/tacet"
	packagedSample = "/usr/share/tacet/server.yml" // what the package puts in settingsFolder
	ntfySettings   = "/etc/ntfy/server.yml"
)

const settingsName = "server.yml"

// Places say where a new server's files go.
type Places struct {
	Settings, Data string
	Profile        string // empty to print the laptop's profile
}

// Packaged reports whether the settings are those that the systemd unit reads.
func (p Places) Packaged() bool { return p.Settings == filepath.Join(settingsFolder, settingsName) }

// InVolume reports whether the settings are beside the data, where a container finds them.
func (p Places) InVolume() bool { return p.Settings == filepath.Join(stateFolder, settingsName) }

// Complete fills in the places that were not named, and refuses any that is taken.
func (p Places) Complete() (_ Places, err error) {
	if p.Settings == "" {
		if smallfile.Exists(ntfySettings) {
			return p, fmt.Errorf(`%s exists, and tacet reads it as it is: see "tacet import --help", or name a new file with --config`, ntfySettings)
		}
		folder := settingsFolder
		if !smallfile.Exists(settingsFolder) && smallfile.Exists(stateFolder) {
			folder = stateFolder
		}
		p.Settings = filepath.Join(folder, settingsName)
	}
	if p.Settings, err = filepath.Abs(p.Settings); err != nil {
		return p, err
	}
	if p.Packaged() || p.InVolume() {
		p.Data = cmp.Or(p.Data, stateFolder)
	}
	if p.Data, err = filepath.Abs(cmp.Or(p.Data, filepath.Join(filepath.Dir(p.Settings), "data"))); err != nil {
		return p, err
	}
	taken := p.Settings
	if p.holdsSample() {
		taken = p.sampleAside()
	}
	return p, mustBeFree(taken, p.Profile, filepath.Join(p.Data, "auth.db"), filepath.Join(p.Data, "cache.db"))
}

// holdsSample reports whether the settings are the package's own, which nobody has edited.
func (p Places) holdsSample() bool {
	sample, noSample := smallfile.Read(packagedSample)
	current, err := smallfile.Read(p.Settings)
	return p.Packaged() && noSample == nil && err == nil && bytes.Equal(sample, current)
}

func (p Places) sampleAside() string { return p.Settings + ".dpkg-dist" }

func mustBeFree(paths ...string) error {
	for _, path := range paths {
		switch _, err := os.Lstat(path); {
		case err == nil:
			return fmt.Errorf("%s exists already, and init overwrites nothing: go on with it, or move it away", path)
		case !errors.Is(err, os.ErrNotExist):
			return err
		}
	}
	return nil
}
