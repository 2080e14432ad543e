package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// behindPgBouncer returns the URL by which a database is reached through a pooler with these settings.
func behindPgBouncer(t *testing.T, url string, settings ...string) string {
	database, err := pgx.ParseConfig(url)
	must.Succeed(t, err)
	box, address := newSandbox(t), freeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	if os.Geteuid() == 0 {
		settings = append(settings, "user = nobody") // it refuses to run as root
	}
	file := box.write("pgbouncer.ini", fmt.Appendf(nil,
		"[databases]\n* = host=%s port=%d user=%s password=%s\n[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\n%s\n",
		database.Host, database.Port, database.User, database.Password, host, port, strings.Join(settings, "\n")))
	pooled := strings.Replace(url, net.JoinHostPort(database.Host, fmt.Sprint(database.Port)), address, 1)
	launch(t, box.command(peerProgram(t, "pgbouncer"), file)).await("PgBouncer to answer", func() bool { return testpg.Exec(pooled, "SELECT") == nil })
	return pooled
}

func TestOperateBehindPgBouncer(t *testing.T) {
	t.Parallel()
	url := testpg.Database(t)
	for _, settings := range [][]string{
		{"pool_mode = transaction"},
		{"pool_mode = transaction", "server_round_robin = 1", "min_pool_size = 3"},
		{"pool_mode = statement"},
	} {
		in := newCluster(t, behindPgBouncer(t, url, settings...), 1)[0]
		in.expectRefusal("set pool_mode = session", "serve")
		in.expectRefusal("set pool_mode = session", "user", "list")
	}
	in := newCluster(t, behindPgBouncer(t, url, "pool_mode = session"), 1)[0]
	in.auditAfterKill(in.startUnderLedger())
}

func TestOperateDatabaseURLWithAWrongValue(t *testing.T) {
	t.Parallel()
	in, url := newRotationTarget(t, false), testpg.Database(t)
	for _, parameter := range []string{
		"pool_health_check_period=0s", "pool_health_check_period=-1m", "pool_health_check_period=1ns",
		"pool_ping_timeout=-1s", "pool_conn_max_lifetime=1ms", "pool_max_conn_lifetime=-1s", "pool_max_conn_idle_time=-1s",
		"pool_max_conn_lifetime_jitter=-2h", "pool_max_conns=2147483647", "pool_min_conns=2147483647", "pool_min_idle_conns=-1",
		"statement_cache_capacity=0", "statement_cache_capacity=65537", "description_cache_capacity=0&default_query_exec_mode=cache_describe",
	} {
		in.setenv("NTFY_DATABASE_URL="+url+"&"+parameter, "NTFY_CACHE_FILE=", "NTFY_AUTH_FILE=")
		name, _, _ := strings.Cut(parameter, "=")
		in.expectRefusal(name, "serve")
	}
	in.setenv("NTFY_DATABASE_URL=" + url + "&pool_health_check_period=100ms&pool_max_conn_lifetime=100ms&pool_min_conns=2")
	in.startUnderLedger().finish()
}

// On PostgreSQL a search by time starts at the clock's place, which SQLite's places lag behind.
func TestOperateSinceTimeFindsMigratedMessages(t *testing.T) {
	t.Parallel()
	in := newRotationTarget(t, false)
	in.start()
	postNextSecond := func(text string) (since string) {
		next := time.Now().Truncate(time.Second).Add(time.Second)
		time.Sleep(time.Until(next))
		in.post("/news", text)
		return fmt.Sprint(next.Unix())
	}
	in.post("/news", "first")
	onSQLite := postNextSecond("second")
	in.stop()
	in.setenv("NTFY_DATABASE_URL=" + testpg.Database(t))
	in.run("migrate", "to-postgresql")
	in.setenv("NTFY_CACHE_FILE=", "NTFY_AUTH_FILE=")
	in.start()
	for since, want := range map[string]string{onSQLite: "second\nthird\n", postNextSecond("third"): "third\n", "9223372036854775807": ""} {
		if got := in.request(http.MethodGet, "/news/raw?poll=1&since="+since, ""); string(got) != want {
			t.Errorf("since=%s gave %q, want %q", since, got, want)
		}
	}
}
