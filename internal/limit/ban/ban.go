// Package ban writes the addresses that keep being refused to a file, in the
// form that ntfy's fail2ban filter reads. It is the one place where a client's
// address reaches the disk, and is off unless the operator names the file.
package ban

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxNetworks bounds the table. Further networks wait for the next window.
const maxNetworks = 1 << 17

// Settings say when an address is written, if File is set.
type Settings struct {
	File      string
	Window    time.Duration
	Threshold int
	Weights   []Weight
}

// A Feed adds up each network's refusals, one window at a time.
type Feed struct {
	settings Settings

	mu      sync.Mutex
	began   time.Time
	strikes map[netip.Prefix]int64 // in thousandths, so that sums are exact
}

// New returns a feed that has seen no refusals.
func New(settings Settings) *Feed { return &Feed{settings: settings} }

// Refused counts a refusal with a five-digit code. It writes a line the first
// time in a window that the network is past the threshold.
func (f *Feed) Refused(addr netip.Addr, network netip.Prefix, code int) error {
	if f.settings.File == "" || !f.crosses(network, f.weight(strconv.Itoa(code))) {
		return nil
	}
	// Opened for each line, so that the file can be rotated in any way.
	file, err := os.OpenFile(f.settings.File, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, time.Now().UTC().Format(time.RFC3339), addr, network, code/100, code)
	return errors.Join(err, file.Close())
}

func (f *Feed) weight(code string) int64 {
	count, longest := 1.0, -1
	for _, w := range f.settings.Weights {
		if strings.HasPrefix(code, w.Prefix) && len(w.Prefix) > longest {
			count, longest = w.Count, len(w.Prefix)
		}
	}
	return int64(math.Round(count * 1000))
}

func (f *Feed) crosses(network netip.Prefix, weight int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.began) >= f.settings.Window {
		f.began, f.strikes = time.Now(), make(map[netip.Prefix]int64)
	}
	before, known := f.strikes[network]
	threshold := 1000 * min(int64(f.settings.Threshold), math.MaxInt32)
	if before > threshold || !known && len(f.strikes) >= maxNetworks {
		return false
	}
	f.strikes[network] = before + weight
	return before+weight > threshold
}
