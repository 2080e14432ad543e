// Package setup is "tacet init": it turns a few answers into a server's first
// settings and accounts, and says what the operator has left to do.
package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/origin"
)

// Answers are all that differs from one new server to the next.
type Answers struct {
	Name       string // in the public DNS
	Address    netip.Addr
	Email      string
	Proxy      bool // has port 443
	TunnelOnly bool // for reading too
}

// An Interview takes each answer from its flag, or else asks for it.
type Interview struct {
	Flag    func(name string) (value string, set bool)
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	In      *bufio.Scanner
	Out     io.Writer
}

// Run asks for the address only if the DNS does not give it.
func (i Interview) Run(ctx context.Context) (a Answers, err error) {
	if a.Name, err = ask(i, "name", "The server's public name, like push.example.org:", parseName); err != nil {
		return a, err
	}
	_, given := i.Flag("address")
	if !given {
		a.Address = i.lookUp(ctx, a.Name)
	}
	if !a.Address.IsValid() {
		if a.Address, err = ask(i, "address", a.Name+" has no public address in the DNS yet. The one that it will have:", parseAddress); err != nil {
			return a, err
		}
	}
	const terms = "Your mail address for Let's Encrypt, whose terms you thereby accept (https://letsencrypt.org/repository/):"
	if a.Email, err = ask(i, "email", terms, parseEmail); err != nil {
		return a, err
	}
	if a.Proxy, err = ask(i, "proxy", "Does a proxy, such as your homeserver's nginx, have port 443 on this machine? [y/N]", parseYes); err != nil {
		return a, err
	}
	a.TunnelOnly, err = ask(i, "tunnel-only", "Must reading too stay inside WireGuard? That shuts out iPhones, and costs Android phones battery. [y/N]", parseYes)
	return a, err
}

// ask repeats a question until its answer fits. When the input ends, the answer is the empty one.
func ask[T any](i Interview, flag, question string, parse func(string) (T, error)) (T, error) {
	text, given := i.Flag(flag)
	for {
		last := given
		if !given {
			fmt.Fprint(i.Out, question+" ")
			if last = !i.In.Scan(); last {
				fmt.Fprintln(i.Out)
			}
			text = i.In.Text()
		}
		answer, err := parse(strings.Trim(text, " \t\"'"))
		if err == nil {
			return answer, nil
		} else if last {
			return answer, fmt.Errorf("--%s: %w", flag, err)
		}
		fmt.Fprintf(i.Out, "That does not fit: %v.\n", err)
	}
}

// lookUp prefers IPv4, which every phone can reach. It passes over loopback,
// which is what a hosts file often gives for the machine's own name.
func (i Interview) lookUp(ctx context.Context, name string) (best netip.Addr) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	found, _ := i.Resolve(ctx, "ip", name) // without an address, the operator is asked
	for _, addr := range found {
		if addr = addr.Unmap(); addr.IsGlobalUnicast() && (!best.IsValid() || addr.Less(best)) {
			best = addr
		}
	}
	return best
}

// parseName also takes the name as a URL.
func parseName(text string) (string, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	given, err := origin.Parse(text)
	if err == nil && given.Secure() && given.Port() == 443 {
		name, err := idna.Lookup.ToASCII(given.Host())
		base, _ := origin.Parse("https://" + name)
		if err == nil && len((&config.Config{BaseURL: base}).CertifiedNames()) == 1 {
			return name, nil
		}
	}
	return "", errors.New("give a DNS name like push.example.org, with no port or path; it is served by HTTPS")
}

func parseAddress(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil || !addr.IsGlobalUnicast() || addr.Zone() != "" {
		return addr, errors.New("give the IP address at which phones reach this machine, like 203.0.113.10")
	}
	return addr.Unmap(), nil
}

func parseEmail(text string) (string, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return "", errors.New("give a mail address like ann@example.org")
	}
	return address.Address, nil
}

func parseYes(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "y", "yes", "true":
		return true, nil
	case "", "n", "no", "false":
		return false, nil
	}
	return false, errors.New("answer yes or no")
}
