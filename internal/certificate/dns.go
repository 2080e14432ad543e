package certificate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/mholt/acmez/v3"
	"github.com/mholt/acmez/v3/acme"
	"github.com/miekg/dns"

	"github.com/tacet-push/tacet/config"
)

const (
	changeTimeout  = 2 * time.Minute
	cleanUpTimeout = 20 * time.Second // a stop waits for it
	recordTTL      = 60
	clockTolerance = 300 // seconds, as RFC 8945 recommends
)

// A dnsSolver answers DNS-01. certmagic's own would ask name servers that the
// operator has not named, to find the zone and to see the record spread.
type dnsSolver struct{ *config.ACME }

// newDNSSolver returns nil unless the settings ask for DNS-01.
func newDNSSolver(settings *config.ACME) acmez.Solver {
	if !settings.UsesDNS() {
		return nil
	}
	return dnsSolver{settings}
}

// The actions of acme-dns-command.
const present, cleanUp = "present", "cleanup"

func (s dnsSolver) Present(ctx context.Context, c acme.Challenge) error {
	return s.change(ctx, changeTimeout, present, c)
}

// Wait gives the record time to reach the zone's other servers.
func (s dnsSolver) Wait(ctx context.Context, _ acme.Challenge) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(s.DNSDelay):
		return nil
	}
}

func (s dnsSolver) CleanUp(ctx context.Context, c acme.Challenge) error {
	return s.change(context.WithoutCancel(ctx), cleanUpTimeout, cleanUp, c)
}

func (s dnsSolver) change(ctx context.Context, limit time.Duration, action string, c acme.Challenge) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	name, value := dns.Fqdn(c.DNS01TXTRecordName()), c.DNS01KeyAuthorization()
	if s.DNSCommand != "" {
		// Its output is dropped, since it can hold the DNS provider's token.
		if err := exec.CommandContext(ctx, s.DNSCommand, action, name, value).Run(); err != nil {
			return fmt.Errorf("acme-dns-command %s: %w", action, err)
		}
	} else if err := s.update(ctx, action, name, value); err != nil {
		return fmt.Errorf("acme-dns-server: %w", err)
	}
	return nil
}

// update adds or removes the record by RFC 2136.
func (s dnsSolver) update(ctx context.Context, action, name, value string) error {
	answer, err := s.exchange(ctx, new(dns.Msg).SetQuestion(name, dns.TypeSOA))
	if err != nil {
		return err
	}
	var zone string
	for _, rr := range slices.Concat(answer.Answer, answer.Ns) {
		switch rr := rr.(type) {
		case *dns.CNAME: // to a zone that is there for challenges
			name = rr.Target
		case *dns.SOA:
			zone = rr.Hdr.Name
		}
	}
	if zone == "" {
		return errors.New("it has no zone for " + name)
	}
	message := new(dns.Msg).SetUpdate(zone)
	txt := []dns.RR{&dns.TXT{Hdr: dns.RR_Header{Name: name, Rrtype: dns.TypeTXT, Class: dns.ClassINET, Ttl: recordTTL}, Txt: []string{value}}}
	if action == present {
		message.Insert(txt)
	} else {
		message.Remove(txt)
	}
	_, err = s.exchange(ctx, message)
	return err
}

// exchange signs questions too, since a server may pick its view of a zone by the key.
func (s dnsSolver) exchange(ctx context.Context, message *dns.Msg) (*dns.Msg, error) {
	name := dns.CanonicalName(s.DNSKey.Name)
	message.SetTsig(name, dns.Fqdn(s.DNSKey.Algorithm), clockTolerance, time.Now().Unix())
	client := dns.Client{Net: "tcp", Timeout: cleanUpTimeout, TsigSecret: map[string]string{name: s.DNSKey.Secret}}
	answer, _, err := client.ExchangeContext(ctx, message, s.DNSServer)
	if answer != nil && answer.Rcode != dns.RcodeSuccess && answer.Rcode != dns.RcodeNameError {
		return nil, fmt.Errorf("it answered %s; check acme-dns-key, what that key may change, and the clocks", dns.RcodeToString[answer.Rcode])
	}
	return answer, err
}
