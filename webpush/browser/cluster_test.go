package browser

import (
	"log/slog"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/webpush"
)

const nowhere = "https://127.0.0.1:1" // nothing runs that would call it

// newCluster returns what opens a node. A node hears nothing of the others' later
// subscriptions, as if it were cut off.
func newCluster(t *testing.T) func() *fixture {
	url, keyFile, log := testpg.Database(t), t.TempDir()+"/tacet.key", slog.New(slog.DiscardHandler)
	settings := &Options{WebPush: config.WebPush{
		Expiry: 60 * day, Warning: 55 * day, Services: []webpush.Service{must.Get(webpush.ParseService(nowhere))},
	}}
	return func() *fixture {
		database, counts := must.Get(storage.OpenPostgres(t.Context(), url, keyFile, log)), metrics.New()
		t.Cleanup(database.Close)
		return &fixture{t: t, Registry: must.Get(Open(Parts{
			Options: settings, Table: database.Table(storage.KindBrowser), Access: must.Get(acl.NewManager(must.Get(database.Accounts()), acl.ReadWrite)),
			Queue: upstream.NewQueue(config.Upstream{}, counts, log), Metrics: counts, Log: log,
		}))}
	}
}

func TestANodeThatIsBehindUndoesNothing(t *testing.T) {
	open := newCluster(t)
	here := open()
	ann, token := here.logIn("ann", nil)
	here.expect(here.subscribe(ann, nowhere, secret), nil)

	behind := open()
	here.expect(here.access.RemoveToken("ann", token), nil)
	ann, _ = here.logIn("ann", nil)
	here.expect(here.subscribe(ann, nowhere, secret), nil)
	behind.expect(behind.access.Refresh(), nil) // it finds the first login gone
	open().expectLen(1)

	behind = open()
	here.expect(here.Unsubscribe(ann, nowhere, secret), nil)
	behind.expect(behind.Upkeep(time.Now().Add(56*day)), nil) // it finds a warning due
	open().expectLen(0)

	here.expect(here.subscribe(ann, nowhere, secret), nil)
	here.expect(open().Upkeep(time.Now().Add(61*day)), nil) // a node that is up to date does erase
	open().expectLen(0)
}

func TestANodeThatIsBehindKnowsWhoseASubscriptionIs(t *testing.T) {
	open := newCluster(t)
	here := open()
	ann, _ := here.logIn("ann", nil)
	bob, _ := here.logIn("bob", nil)
	taking, erasing := open(), open()
	here.expect(here.subscribe(ann, nowhere, secret), nil)

	taking.expect(taking.subscribe(bob, nowhere, "A"+secret[1:]), ErrNotOwner)
	erasing.expect(erasing.Unsubscribe(ann, nowhere, secret), nil)
	open().expectLen(0)
}

func TestMain(m *testing.M) {
	defer testpg.Stop()
	m.Run()
}
