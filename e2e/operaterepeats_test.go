package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// A returningPhone keeps one cursor across a restore, and a ledger of its own two endpoints.
type returningPhone struct {
	*ledger
	in           *installation
	known, fresh string // only the first has been read when the backup is made
	cursor       string
	sent         int
	scheduled    string // the ID of the latest one
}

func (p *returningPhone) send(endpoint, query string) string {
	p.sent++
	text := fmt.Sprint(endpoint, "-", p.sent)
	p.accept(endpoint+query, text)
	return p.in.post("/"+endpoint+"?up=1"+query, text)
}

func (p *returningPhone) push(endpoint string, count int) {
	for range count {
		p.send(endpoint, "")
	}
}

// schedule asks for the shortest delay. If the backup takes longer, the test only shows less.
func (p *returningPhone) schedule(endpoint string) { p.scheduled = p.send(endpoint, "&in=10s") }

// readSome takes the first few messages, as a phone does that is then cut off.
func (p *returningPhone) readSome(most int, endpoints ...string) {
	body := p.in.request(http.MethodGet, "/"+strings.Join(endpoints, ",")+"/json?poll=1&since="+p.cursor, "")
	for lines := json.NewDecoder(bytes.NewReader(body)); most > 0 && lines.More(); most-- {
		var e event
		must.Succeed(p.in.t, lines.Decode(&e))
		p.cursor = e.ID
		p.receive("the phone", e.Message)
	}
}

func (p *returningPhone) read() { p.readSome(1000, p.known, p.fresh) }

// A restoreCase is what happens to a phone before a backup, after it, and after its scheduled messages were due.
type restoreCase struct {
	name                   string
	before, after, pastDue func(*returningPhone)
	needsWitness           bool // only the replaced database or a running node can tell what the phone has had
}

func restoreCases() []restoreCase {
	hold := func(p *returningPhone) { p.push(p.fresh, 3); p.push(p.known, 20) }
	schedule := func(p *returningPhone) { p.schedule(p.known); p.schedule(p.known); p.push(p.known, 3) }
	read := (*returningPhone).read
	readOn := func(p *returningPhone) { p.read(); p.push(p.known, 1); p.read() }
	return []restoreCase{
		{name: "more were due than one commit releases", pastDue: readOn, before: func(p *returningPhone) {
			for range 260 {
				p.schedule(p.known)
			}
		}},
		{name: "a held push is the cursor", before: hold, after: read},
		{name: "the cursor is newer than the backup", before: hold, after: readOn},
		{name: "cut off among the held pushes", before: hold, after: func(p *returningPhone) { p.readSome(22, p.known, p.fresh) }},
		{name: "the held pushes were never read", before: func(p *returningPhone) { hold(p); p.readSome(20, p.known) }},
		{name: "a scheduled message is the cursor", before: schedule, pastDue: read},
		{name: "the cursor is past a scheduled message", before: schedule, pastDue: readOn},
		{name: "cut off among the scheduled messages", before: schedule, pastDue: func(p *returningPhone) { p.readSome(4, p.known) }},
		{name: "away when a message was due", before: schedule, after: readOn},
		{name: "a scheduled push was held too", before: func(p *returningPhone) { p.schedule(p.fresh) }, pastDue: readOn},
		{name: "connected, but not to the new endpoint", needsWitness: true, before: hold,
			after: func(p *returningPhone) { p.push(p.known, 1); p.readSome(21, p.known) }},
		{name: "a held push came after a scheduled message", needsWitness: true,
			before: func(p *returningPhone) { hold(p); schedule(p) }, pastDue: read},
	}
}

// expectNoRepeats takes a phone through each case. The server must be running, also after each restore.
func (in *installation) expectNoRepeats(witnessed bool, backUp func(), restores ...func()) {
	cases := slices.DeleteFunc(restoreCases(), func(c restoreCase) bool { return c.needsWitness && !witnessed })
	phones := make([]*returningPhone, len(cases))
	each := func(step func(restoreCase) func(*returningPhone)) {
		for i, c := range cases {
			if do := step(c); do != nil {
				do(phones[i])
			}
		}
	}
	for i := range cases {
		p := &returningPhone{ledger: newLedger(), in: in, known: fmt.Sprint("upKnown", i), fresh: fmt.Sprint("upFresh", i), cursor: "all"}
		p.push(p.known, 1)
		p.readSome(1, p.known)
		phones[i] = p
	}
	each(func(c restoreCase) func(*returningPhone) { return c.before })
	lastDue := in.openNodeStream("/clock/json", http.Header{})
	in.post("/clock?in=10s", "due")
	backUp()
	each(func(c restoreCase) func(*returningPhone) { return c.after })
	lastDue.expect("due")
	each(func(c restoreCase) func(*returningPhone) { return c.pastDue })
	for round, restore := range restores {
		restore()
		for _, p := range phones { // before any new message moves the head
			p.read()
			p.read()
		}
		for i, p := range phones {
			p.push(p.known, 1)
			p.push(p.fresh, 1)
			p.read()
			if faults := p.faults(); len(faults) > 0 {
				in.t.Errorf("restore %d, %s: %d faults, among them %q", round+1, cases[i].name, len(faults), faults[:min(len(faults), 4)])
			}
		}
	}
}

func TestOperateRestoreRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, readable := range map[string]bool{"over the old database": true, "after the disk is lost": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := newRotationTarget(t, false)
			in.start()
			restore := func() {
				in.kill()
				if !readable {
					must.Succeed(t, os.RemoveAll(in.path("data")))
				}
				in.run("restore", "--replace", "backup")
				in.start()
			}
			in.expectNoRepeats(readable, func() { in.run("backup", "backup") }, restore, restore)
		})
	}
}

// startPostgres returns a server of the test's own, and the URL of a database on it.
func startPostgres(t *testing.T) (*testpg.Server, string) {
	server, err := testpg.New(testpg.Program(t), "", freeAddress(t), testpg.Quick...)
	must.Succeed(t, err)
	t.Cleanup(server.Close)
	url, err := server.NewDatabase()
	must.Succeed(t, err)
	return server, url
}

func TestOperatePgRestoreRepeatsNothing(t *testing.T) {
	t.Parallel()
	server, url := startPostgres(t)
	in := newCluster(t, url, 1)[0]
	in.start()
	restore := func() {
		in.stop()
		must.Succeed(t, server.Run("pg_restore", "--clean", "--single-transaction", "--dbname="+url, "dump"))
		in.start()
	}
	in.expectNoRepeats(false, func() { must.Succeed(t, server.Run("pg_dump", "--format=custom", "--file=dump", url)) }, restore, restore)
}

func TestOperatePromotionIsFollowedAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	primary, url := startPostgres(t)
	address := freeAddress(t)
	url = strings.Replace(url, primary.Address(), address+","+primary.Address(), 1) + "&target_session_attrs=read-write"
	nodes := newCluster(t, url, 2)
	startTogether(nodes)
	var standby *testpg.Server
	var stream nodeStream
	nodes[0].expectNoRepeats(true, func() {
		nodes[0].push("upOpen", "held")
		nodes[0].post("/upOpen?in=10s", "scheduled")
		var err error
		standby, err = primary.Standby(address)
		must.Succeed(t, err)
		t.Cleanup(standby.Close)
		nodes[1].stop() // so that it connects while the first host is a standby
		nodes[1].start()
		stream = nodes[1].openNodeStream("/upOpen/json?since=all", http.Header{})
	}, func() {
		if got := []string{stream.next(), stream.next()}; !slices.Contains(got, "held") || !slices.Contains(got, "scheduled") {
			t.Fatalf("the stream gave %q", got)
		}
		nodes[0].post("/upOpen", "lost")
		stream.expect("lost")
		nodes[0].push("upOpen", "lost too")
		stream.expect("lost too")
		primary.Crash()
		for _, node := range nodes {
			node.awaitReadiness(`"database":false`)
		}
		must.Succeed(t, standby.Promote())
		for _, node := range nodes {
			node.awaitReadiness(`"ready":true`)
		}
		nodes[0].stop() // what it remembers must be in the database by now
		nodes[0].start()
	})
	nodes[0].request(http.MethodGet, "/upOpen/json?poll=1", "")
	nodes[0].push("upOpen", "after")
	stream.expect("after")
	if stored := nodes[0].request(http.MethodGet, "/upOpen/raw?poll=1", ""); bytes.Contains(stored, []byte("lost")) {
		t.Errorf("the standby was not behind: it has %q", stored)
	}
}
