package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// dailyBackup is the name of one that the server began that long ago.
func dailyBackup(age time.Duration) string {
	return time.Now().Add(-age).UTC().Format("backups/daily-20060102T150405Z")
}

func (in *installation) glob(pattern string) []string {
	return must.Get(filepath.Glob(in.path(pattern)))
}

// awaitBackup returns the one that the running server has made.
func (in *installation) awaitBackup() (path string) {
	in.t.Helper()
	made := regexp.MustCompile(`verified a backup" path=(\S+)\n`)
	in.server.await("a backup", func() bool { return made.MatchString(in.server.output()) })
	return made.FindStringSubmatch(in.server.output())[1]
}

func expectSaid(t *testing.T, said string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(said, text) {
			t.Errorf("%q is missing from:\n%s", text, said)
		}
	}
}

func TestOperateServerKeepsItsOwnBackups(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	in := newFaultTarget(t)
	in.setenv("NTFY_ENABLE_METRICS=true")
	load := in.startUnderLedger()
	in.stop()
	load.mu.Lock()
	accepted := slices.Clone(load.accepted["script0"])
	load.mu.Unlock()

	kept, pruned := []string{"backups/mine"}, []string{dailyBackup(-400 * day), dailyBackup(day) + ".unfinished-1", dailyBackup(20 * day)}
	for age := 3 * day; age < 9*day; age += day {
		kept = append(kept, dailyBackup(age))
	}
	for _, name := range slices.Concat(kept, pruned) {
		must.Succeed(t, os.MkdirAll(in.path(name), 0o700))
	}
	in.setenv("TACET_BACKUP_DIR=backups")
	in.expectDoctor(1, "fault backup the newest in backups is 3 days old")
	began := time.Now().Truncate(time.Second)
	in.start()
	backup := in.awaitBackup()
	for _, name := range pruned {
		if _, err := os.Stat(in.path(name)); err == nil {
			t.Errorf("%s was not removed", name)
		}
	}
	if len(in.glob("backups/*")) != len(kept)+1 || in.glob("backups/*/tacet.key") != nil {
		t.Errorf("there are %q", in.glob("backups/*/*"))
	}
	expectSaid(t, launch(t, in.tacet("doctor")).finalOutput(), "the newest in backups is from")
	if status := outputOf(t, in.tacet("status")); !regexp.MustCompile(`last backup +\w+s ago\n`).MatchString(status) {
		t.Errorf("the status is\n%s", status)
	}
	series := regexp.MustCompile(`\ntacet_backup_timestamp_seconds (\S+)`).FindSubmatch(in.request(http.MethodGet, "/metrics", ""))
	if at := time.Unix(int64(must.Get(strconv.ParseFloat(string(series[1]), 64))), 0); at.Before(began) || at.After(time.Now()) {
		t.Errorf("the metric says %s", at)
	}

	in.stop()
	in.start()
	load.awaitProgress()
	load.finish()
	in.stop()
	if strings.Contains(in.server.output(), "verified a backup") {
		t.Error("a restart made another backup")
	}
	elsewhere := newFaultTarget(t)
	must.Succeed(t, os.Mkdir(elsewhere.path("data"), 0o700))
	elsewhere.write("data/tacet.key", []byte(contentOf(t, in.path("data/tacet.key"))))
	elsewhere.run("restore", in.path(backup))
	elsewhere.start()
	stored := strings.Fields(string(elsewhere.request(http.MethodGet, "/"+ledgerTopic+"/raw?poll=1", "")))
	if lost := slices.DeleteFunc(accepted, func(message string) bool { return slices.Contains(stored, message) }); len(lost) > 0 {
		t.Errorf("the backup lacks %q", lost)
	}
}

func (p *process) finalOutput() string {
	p.t.Helper()
	p.wait()
	return p.output()
}

func TestOperateFailingBackupRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	in.setenv("TACET_BACKUP_DIR=backups", "TACET_ALARM_TOPIC=alarms", "NTFY_MANAGER_INTERVAL=5s")
	in.write("backups", nil)
	in.expectRefusal("backup-dir: backups is not a folder", "check")
	load := in.startUnderLedger()
	awaitAlarm := func(title string) {
		in.server.await(title, func() bool {
			return strings.Contains(string(in.request(http.MethodGet, "/alarms/json?poll=1", "")), `"title":"`+title+`"`)
		})
	}
	awaitAlarm("tacet: backup fault")
	expectSaid(t, outputOf(t, in.tacet("status")), "none yet; the last try failed", "not a directory")
	must.Succeed(t, os.Remove(in.path("backups")))
	awaitAlarm("Over: tacet: backup fault")
	in.awaitBackup()
	load.finish()
}

func TestOperateBackupLeavesRoomForTheServer(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	in.setenv("TACET_BACKUP_DIR=" + in.path("data/backups"))
	in.mountSmallDisk()
	load := in.startUnderLedger()
	in.server.await("a refusal", func() bool { return strings.Contains(in.server.output(), "MiB free, and a backup needs") })
	load.finish()
}

func TestOperateBackupDirIsRefusedWhereItWouldDoNothing(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	in.expectRefusal("no database to back up", "serve", "--backup-dir=backups")
	in.expectRefusal("schedule pg_dump", "serve", "--backup-dir=backups", "--storage-key-file=tacet.key", "--database-url="+testpg.Database(t))
}

func TestOperateBackupHasTheWakeGateway(t *testing.T) {
	t.Parallel()
	for _, keyed := range []bool{false, true} {
		t.Run("with a key "+strconv.FormatBool(keyed), func(t *testing.T) {
			t.Parallel()
			g := startWakeGateway(t, "window: 0")
			if keyed {
				g.setenv("TACET_STORAGE_KEY_FILE=" + g.write(keyFile, []byte(strings.Repeat("1", 64))))
			}
			dropped := g.register(g.iPhone())
			g.run("wake", "rotate")
			kept, early, late := g.register(g.iPhone()), g.register(g.iPhone()), g.register(g.iPhone())
			g.run("wake", "revoke", "--gateway", g.Origin, "--pin", g.pin, capabilityText(early))
			elsewhere := newSandbox(t)
			said := outputOf(t, g.tacet("backup", elsewhere.path("backup")))
			secret := strings.TrimSpace(contentOf(t, g.path("wake/wake-ohttp.key")))
			inClear := slices.ContainsFunc(must.Get(filepath.Glob(elsewhere.path("backup/wake/*"))), func(path string) bool { return strings.Contains(contentOf(t, path), secret) })
			if inClear == keyed || inClear != strings.Contains(said, "in clear") {
				t.Errorf("the keys are in clear: %t, and the command said %q", inClear, said)
			}
			g.run("wake", "revoke", "--gateway", g.Origin, "--pin", g.pin, capabilityText(late))
			g.run("wake", "rotate", "--drop", "1")
			g.expectRefusal("stop the server first", "restore", "--replace", elsewhere.path("backup"))
			g.kill()

			g.run("restore", "--replace", elsewhere.path("backup"))
			g.start()
			g.expect("queued", kommsUse(kept))
			g.expect("revoked", kommsUse(late))
			g.expect("invalid", kommsUse(dropped))

			g.stop()
			must.Succeed(t, os.RemoveAll(g.path("wake")))
			g.start() // which makes another gateway's keys
			g.stop()
			g.expectRefusal("with --replace", "restore", elsewhere.path("backup"))
			expectSaid(t, outputOf(t, g.tacet("restore", "--replace", elsewhere.path("backup"))), "revoked since the backup work again")
			g.start()
			g.register(g.iPhone()) // under the first pin
			g.expect("queued", kommsUse(kept))
			g.expect("revoked", kommsUse(early))
		})
	}
}

// releasedVariable names a binary of the first release, for the steps that need one.
const releasedVariable = "TACET_E2E_RELEASED_BINARY"

func TestOperateMigrationKeepsACopy(t *testing.T) {
	t.Parallel()
	const fixture = moduleRoot + "/cmd/tacet/testdata/formats/1/"
	in := newInstallation(t)
	in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
	for _, name := range []string{"cache.db", keyFile} {
		in.write(name, []byte(contentOf(t, fixture+name)))
	}
	in.write("original.db", []byte(contentOf(t, fixture+"cache.db")))
	load := in.startUnderLedger()
	expectSaid(t, in.server.output(), "delete it once", "cache.db.format-1")
	expectSaid(t, launch(t, in.tacet("doctor")).finalOutput(), "rm -r cache.db.format-1")
	load.finish()
	in.stop()
	summary := func(name string) (text string) {
		must.Succeed(t, in.openAsOutsider(name).QueryRow(`SELECT user_version || (SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_schema ORDER BY name)) ||
			(SELECT group_concat(hex(sealed)) FROM messages) FROM pragma_user_version`).Scan(&text))
		return text
	}
	if summary("cache.db.format-1/cache.db") != summary("original.db") {
		t.Error("the copy is not the database as it was")
	}
	must.Succeed(t, os.RemoveAll(in.path("cache.db.format-1")))
	in.start()
	if in.glob("cache.db.format*") != nil || strings.Contains(in.server.output(), "delete it once") {
		t.Error("a start with nothing to migrate made a copy")
	}
}

func TestOperateWayBackToTheFirstRelease(t *testing.T) {
	t.Parallel()
	released := os.Getenv(releasedVariable)
	if released == "" {
		t.Skip(releasedVariable + " is not set")
	}
	in := newFaultTarget(t)
	in.program = released
	in.start()
	in.addUser(pushUser)
	in.post("/news", "before")
	in.run("backup", "old-backup")
	in.kill() // so that the message is only in the log

	in.program = ""
	in.start()
	cursor := in.post("/news", "lost")
	in.addUser(bystander)
	in.stop()

	in.program = released
	in.expectRefusal("run a newer tacet", "serve")
	for _, kept := range in.glob("data/*.format-*") {
		in.run("restore", "--replace", kept)
	}
	in.start()
	in.post("/news", "after")
	if reply, err := in.client.do(http.MethodGet, in.baseURL+"/news/raw?poll=1", bystander.header(), nil); err != nil || reply.status != http.StatusUnauthorized {
		t.Errorf("a user made after the upgrade got status %d, %v", reply.status, err)
	}
	for since, want := range map[string]string{"all": "before\nafter\n", cursor: "after\n"} {
		reply, err := in.client.do(http.MethodGet, in.baseURL+"/news/raw?poll=1&since="+since, pushUser.header(), nil)
		if err != nil || string(reply.body) != want {
			t.Errorf("since %s: %q, %v", since, reply.body, err)
		}
	}
	in.stop()

	in.program = ""
	in.run("restore", "--replace", "old-backup")
	load := in.startUnderLedger()
	var first struct{ Message string }
	if err := json.Unmarshal(in.request(http.MethodGet, "/news/json?poll=1", ""), &first); err != nil || first.Message != "before" {
		t.Error(errors.Join(err, errors.New("the first release's backup did not restore")))
	}
	load.finish()
}
