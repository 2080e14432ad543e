package e2e

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
	wakeclient "github.com/tacet-push/tacet/wake/client"
)

var (
	killRounds = flag.Int("kills", 2, "rounds of each TestFaultKill test; the slow ones do a fifth of them")
	killSeed   = flag.Uint64("kills.seed", 1, "seed of the moments at which TestFaultKill tests strike")
)

func slowKillRounds() int { return max(1, *killRounds/5) }

// A killer sends SIGKILL at seeded moments, and counts those that met a live process.
type killer struct {
	random      *rand.Rand
	sent, fatal int
}

func newKiller(t *testing.T) *killer {
	k := &killer{random: rand.New(rand.NewPCG(*killSeed, 0))}
	t.Cleanup(func() { t.Logf("%d of %d kills met a running process", k.fatal, k.sent) })
	return k
}

// strike kills a process at some moment within a span, unless it succeeds first.
func (k *killer) strike(p *process, span time.Duration) {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(time.Duration(k.random.Float64() * float64(span))):
		p.signal(os.Kill)
	}
	if k.sent++; p.wait() < 0 {
		k.fatal++
	} else {
		p.expectSuccess()
	}
}

func durationOf(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func TestFaultKillUnderLoad(t *testing.T) {
	t.Parallel()
	in, k := newFaultTarget(t), newKiller(t)
	load := in.startUnderLedger()
	for range *killRounds {
		k.strike(in.server, 100*time.Millisecond)
		in.start()
		load.awaitProgress("script0")
	}
	in.auditAfterKill(load)
}

func TestFaultKillDuringTheFirstStart(t *testing.T) {
	t.Parallel()
	in, k := newFaultTarget(t), newKiller(t)
	span := durationOf(func() { in.start() })
	for range *killRounds {
		in.kill()
		must.Succeed(t, os.RemoveAll(in.path("data")))
		k.strike(launch(t, in.tacet("serve")), span)
		span = min(span, durationOf(func() { in.start() })*2)
		in.post("/news", "hello")
	}
	in.kill()
	in.auditAfterKill(in.startUnderLedger())
}

// Each start has a log to recover, and an auth-file of the first format to upgrade.
func TestFaultKillDuringRecoveryAndUpgrade(t *testing.T) {
	t.Parallel()
	in, k := newFaultTarget(t), newKiller(t)
	load := in.startUnderLedger()
	in.run("access", "everyone", "closed", "deny")
	in.kill()
	span := durationOf(func() { in.start() })
	for range *killRounds {
		in.kill()
		accounts := in.openAsOutsider("data/auth.db")
		_, err := accounts.Exec(`DROP TABLE tiers; DROP TABLE records; DROP TABLE tokens; PRAGMA user_version = 1`)
		must.Succeed(t, errors.Join(err, accounts.Close()))
		k.strike(launch(t, in.tacet("serve")), span)
		span = durationOf(func() { in.start() })
		in.client.expectGet(t, in.baseURL+"/closed/auth", http.StatusForbidden)
		load.awaitProgress("script0")
	}
	in.auditAfterKill(load)
}

func TestFaultKillDuringExpiry(t *testing.T) {
	t.Parallel()
	const stale = 3000 // a dozen steps of erasing
	in, k := newFaultTarget(t), newKiller(t)
	in.setenv("NTFY_MANAGER_INTERVAL=5s", "NTFY_ENABLE_METRICS=true")
	load := in.startUnderLedger()
	left := func() (n int) {
		cache := in.openAsOutsider("data/cache.db")
		must.Succeed(t, cache.QueryRow(`SELECT count(*) FROM messages WHERE expires < unixepoch()`).Scan(&n))
		must.Succeed(t, cache.Close())
		return n
	}
	halfway := 0
	for range slowKillRounds() {
		in.kill()
		_, err := in.storeAt(time.Now().Add(-time.Hour), time.Minute, "stale", slices.Repeat([]string{"stale"}, stale-left())...)
		must.Succeed(t, err)
		in.start()
		time.Sleep(4 * time.Second) // of the five before the first expiry
		in.server.await("expiry to begin", func() bool { return left() < stale })
		k.strike(in.server, 20*time.Millisecond)
		in.start()
		if left() > 0 {
			halfway++
		}
		if got := in.request(http.MethodGet, "/stale/raw?poll=1", ""); len(got) > 0 {
			t.Fatal("expired messages came back")
		}
	}
	t.Logf("%d kills left expiry half done", halfway)
	in.auditAfterKill(load)
}

// migrateAgain follows the advice for a migration that was interrupted.
func (in *installation) migrateAgain(args ...string) {
	in.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		p := launch(in.t, in.tacet(args...))
		// The first may have finished, or PostgreSQL may not have noticed its end yet.
		if p.wait() == 0 || strings.Contains(p.output(), "has been used") || strings.Contains(p.output(), "cache.db exists") {
			return
		} else if !strings.Contains(p.output(), "a node is running") || time.Now().After(deadline) {
			in.t.Fatalf("%s failed again", p)
		}
	}
}

func TestFaultKillDuringMigration(t *testing.T) {
	t.Parallel()
	in, k := newFaultTarget(t), newKiller(t)
	in.setenv("TACET_STORAGE_KEY_FILE=tacet.key", "TACET_DRAIN_DELAY=0", "TACET_DRAIN_DURATION=0", "NTFY_ATTACHMENT_CACHE_DIR=")
	load := in.startUnderLedger()
	in.run("access", "everyone", "closed", "deny")
	spans := map[string]time.Duration{"to-postgresql": 200 * time.Millisecond, "to-sqlite": 200 * time.Millisecond}
	move := func(direction, database string, flags ...string) {
		k.strike(launch(t, in.tacet("migrate", direction, database)), spans[direction])
		spans[direction] = (spans[direction] + durationOf(func() { in.migrateAgain("migrate", direction, database) })) / 2
		in.start(flags...)
		in.client.expectGet(t, in.baseURL+"/closed/auth", http.StatusForbidden)
		load.awaitProgress("script0")
	}
	for range slowKillRounds() {
		database := "--database-url=" + testpg.Database(t)
		in.stop()
		move("to-postgresql", database, database, "--cache-file=", "--auth-file=")
		in.stop()
		must.Succeed(t, os.RemoveAll(in.path("data")))
		move("to-sqlite", database)
	}
	in.auditAfterKill(load)
}

// Chance would seldom find the moment between two files getting their names.
func TestFaultKillBetweenTheFilesOfAMigration(t *testing.T) {
	t.Parallel()
	in, database := newFaultTarget(t), "--database-url="+testpg.Database(t)
	in.setenv("TACET_STORAGE_KEY_FILE=tacet.key")
	in.start()
	in.run("access", "everyone", "closed", "deny")
	in.post("/news", "kept")
	in.stop()
	in.run("migrate", "to-postgresql", database)
	must.Succeed(t, os.RemoveAll(in.path("data")))

	const naming = "/^(link|rename)"
	killed := launch(t, in.command(systemProgram(t, "strace"), "-f", "-o", os.DevNull, "-P", in.path("data/auth.db"),
		"-e", "trace="+naming, "-e", "inject="+naming+":signal=KILL", tacetBinary(t), "migrate", "to-sqlite", database))
	killed.wait()
	if made, _ := filepath.Glob(in.path("data/*.db")); len(made) != 1 {
		t.Fatalf("the kill left %q", made)
	}
	in.expectRefusal(`run "tacet migrate to-sqlite" again`, "serve")
	in.migrateAgain("migrate", "to-sqlite", database)
	in.start()
	in.client.expectGet(t, in.baseURL+"/closed/auth", http.StatusForbidden)
	if got := in.request(http.MethodGet, "/news/raw?poll=1", ""); string(got) != "kept\n" {
		t.Errorf("the messages are %q", got)
	}
}

func TestFaultKillDuringImport(t *testing.T) {
	t.Parallel()
	m, k := newMigration(t), newKiller(t)
	answers := m.answers()
	originals, ntfys := m.swapBinary(), m.files()
	span := durationOf(func() { m.run("import") })
	for range slowKillRounds() {
		must.Succeed(t, errors.Join(os.RemoveAll(m.dir), os.MkdirAll(m.path("files"), 0o700)))
		for path, content := range ntfys {
			must.Succeed(t, os.WriteFile(path, []byte(content), 0o600))
		}
		k.strike(launch(t, m.tacet("import")), span)
		span = (span + durationOf(func() { m.run("import") })) / 2
		m.expectImported(answers, originals)
		m.stop()
	}
}

func TestFaultKillDuringWakeRotate(t *testing.T) {
	t.Parallel()
	g, k := startWakeGateway(t, "window: 0", "--wake-address-limit-burst=100000"), newKiller(t)
	var issued []wakeclient.Capability
	span := durationOf(func() { g.run("wake", "rotate") })
	for range *killRounds {
		if len(issued) == 5 { // a keyring holds only so many
			g.dropOldKeys()
			issued = nil
		}
		k.strike(launch(t, g.tacet("wake", "rotate")), span)
		issued = append(issued, g.register(g.iPhone()))
		g.expect("queued", kommsUse(issued[0]))
	}
	g.kill()
	g.start()
	for _, capability := range issued {
		g.expect("queued", kommsUse(capability))
	}

	// A copy that a kill left behind would keep the keys that are dropped later.
	g.write("wake/.wake-keyring.next-1", []byte(contentOf(t, g.path("wake/wake-keyring"))))
	g.run("wake", "rotate")
	if copies, _ := filepath.Glob(g.path("wake/*wake-keyring*")); len(copies) != 1 {
		t.Errorf("the keys are in %q", copies)
	}
}

func (g *wakeGateway) dropOldKeys() {
	g.t.Helper()
	args := []string{"wake", "rotate"}
	for line := range strings.Lines(outputOf(g.t, g.tacet("wake", "info"))) {
		var id int
		if _, err := fmt.Sscanf(line, "# key %d,", &id); err == nil {
			args = append(args, fmt.Sprint("--drop=", id))
		}
	}
	g.run(args...)
}
