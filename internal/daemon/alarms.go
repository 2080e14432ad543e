package daemon

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/observe/alarm"
	"github.com/tacet-push/tacet/server/admin"
)

// longAbsence is how long a phone may be gone, or senders quiet, before the admin is told.
const longAbsence = 3 * 24 * time.Hour

// runningOut are the checks whose warnings come before a fault that would be too late to hear of.
var runningOut = []doctor.Check{"certificate", "disk", "backup"}

// alarmJobs returns nothing without alarm-topic.
func (d *Daemon) alarmJobs(b *broker.Broker, live *running) []job {
	s := d.settings
	if s.AlarmTopic == "" {
		return nil
	}
	set := func(source string) *alarm.Set {
		return &alarm.Set{Broker: b, Topic: s.AlarmTopic, TTL: s.CacheDuration, Source: source}
	}
	server, phones := set("server"), set("phones")
	if s.IsCluster() { // each node has a disk and a clock of its own
		server.Source = nodeName(s)
	}
	jobs := []job{{name: "alarms about the server", do: func(ctx context.Context, _ time.Time) error {
		faults := d.serverFaults(ctx)
		if d.stopping() { // the checks may have met a closed port, which is no fault
			return nil
		}
		return server.Update(ctx, faults)
	}}}
	if !s.HasAccounts() {
		return jobs
	}
	patience := longAbsence
	if retention := s.UnifiedPush.Retention; retention > 0 {
		patience = min(patience, retention/4) // there must be time to act before the pushes expire
	}
	return append(jobs, job{name: "alarms about phones", do: func(ctx context.Context, now time.Time) error {
		reports, err := live.Health().Reports("", nil)
		if err != nil {
			return err
		}
		return phones.Update(ctx, phoneFaults(reports, now.Add(-patience)))
	}})
}

var digits = regexp.MustCompile(`\d+`)

// selfCheck runs the doctor, but for its checks that would call other parties again and again.
func (d *Daemon) selfCheck(ctx context.Context) []doctor.Finding {
	in := Installation(d.settings)
	in.Senders, in.Marmot, in.Gateways = nil, nil, nil
	return doctor.Examine(ctx, in, doctor.ThisMachine())
}

func (d *Daemon) serverFaults(ctx context.Context) (faults []alarm.Fault) {
	for _, f := range d.selfCheck(ctx) {
		if f.Severity != doctor.Fault && (f.Severity != doctor.Warning || !slices.Contains(runningOut, f.Check)) {
			continue
		}
		faults = append(faults, alarm.Fault{
			Key:   string(f.Check) + digits.ReplaceAllString(f.Text, ""), // a count that changes is the same fault
			Title: fmt.Sprintf("tacet: %s %s", f.Check, f.Severity), Text: f.Text + "\n\nCure: " + f.Cure,
		})
	}
	return faults
}

func phoneFaults(reports []admin.Health, longAgo time.Time) (faults []alarm.Fault) {
	var lastPush time.Time
	for _, r := range reports {
		if r.LastAccepted.After(lastPush) {
			lastPush = r.LastAccepted
		}
		if r.Streams == 0 && r.Waiting > 0 && r.Fault && cmp.Or(r.LastSeen, r.WaitingSince).Before(longAgo) {
			faults = append(faults, alarm.Fault{Key: "gone " + r.Name, Title: "tacet: " + r.Name + " is gone", Text: r.Verdict.Verdict + "\n\n" + r.Cure})
		}
	}
	if !lastPush.IsZero() && lastPush.Before(longAgo) {
		faults = append(faults, alarm.Fault{
			Key: "quiet", Title: "tacet: the homeserver is quiet",
			Text: "No push has come for any phone since " + lastPush.UTC().Format("2 January, 15:04 MST") + ".\n\nSee whether the homeserver runs, and run tacet doctor.",
		})
	}
	return faults
}
