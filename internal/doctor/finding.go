package doctor

import "fmt"

// A Finding is one result of a check.
type Finding struct {
	Check    Check
	Severity Severity
	Text     string
	Cure     string // empty if it passed
}

// A Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Passed    Severity = "ok"
	Unchecked Severity = "unchecked" // it cannot be seen from here
	Warning   Severity = "warning"   // it may be meant, or not hurt yet
	Fault     Severity = "fault"
)

// A Check names what was looked at.
type Check string

const (
	aboutServer      Check = "server"
	aboutSettings    Check = "settings"
	aboutBaseURL     Check = "base-url"
	aboutCertificate Check = "certificate"
	aboutDiscovery   Check = "discovery"
	aboutOrigin      Check = "origin"
	aboutStream      Check = "stream"
	aboutWebSocket   Check = "websocket"
	aboutClients     Check = "clients"
	aboutHomeserver  Check = "homeserver"
	aboutTunnel      Check = "wireguard"
	aboutUpstream    Check = "upstream"
	aboutKeepalive   Check = "keepalive"
	aboutAccess      Check = "access"
	aboutFiles       Check = "files"
	aboutClock       Check = "clock"
	aboutDisk        Check = "disk"
	aboutBackup      Check = "backup"
	aboutOldCopy     Check = "old-copy"
	aboutCache       Check = "cache"
)

type report struct{ findings []Finding }

// note adds a finding, and returns it until the next is added.
func (r *report) note(check Check, severity Severity, format string, args ...any) *Finding {
	r.findings = append(r.findings, Finding{Check: check, Severity: severity, Text: fmt.Sprintf(format, args...)})
	return &r.findings[len(r.findings)-1]
}

// passUnlessNoted ends a check that can find several things.
func (r *report) passUnlessNoted(check Check, text string) {
	if n := len(r.findings); n == 0 || r.findings[n-1].Check != check {
		r.note(check, Passed, "%s", text)
	}
}

func (f *Finding) cure(format string, args ...any) { f.Cure = fmt.Sprintf(format, args...) }
