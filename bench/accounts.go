//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

const (
	changesMeasured = 80 // of each kind; more would make the small installation a larger one
	changer         = "ann"
)

// Each of these measures the changes on a small installation, and again once it has grown.
var (
	manyUsers   = accountsWorkload("accounts-users", "users", 100, 10000, (*installation).withUsers)
	manyTokens  = accountsWorkload("accounts-tokens", "tokens", 900, 9000, (*installation).withTokens)
	manyStreams = accountsWorkload("accounts-streams", "streams", 200, 2000, (*installation).withStreams)
	manyPeers   = accountsWorkload("accounts-tunnel", "peers", 100, 10000, (*installation).withPeers)
)

// An accountChange is made many times, each with another number.
type accountChange struct {
	name      string
	make      func(*installation, context.Context, int) error
	growsWith []string // what it is known to depend on, and so has no target for
}

var everyChange = []accountChange{
	{"A login", (*installation).logIn, nil},
	{"A saved preference", (*installation).savePreference, nil},
	{"A rule", setRuleOf(changer), nil},
	{"device add", (*installation).addDevice, nil},
	{"A logout", (*installation).logOut, []string{"tokens"}},
	{"A rule for everyone", setRuleOf(acl.Everyone), []string{"streams"}},
}

// An installation is a server, and with -postgres a second node that only follows.
type installation struct {
	nodes   []*server
	admin   admin.Client
	network netip.Prefix // of the tunnel, if there is one
	tokens  []string     // that logins have made
	peers   int
}

type growth func(in *installation, ctx context.Context, size int) error

func accountsWorkload(name, what string, small, large int, grow growth) workload {
	w := workload{name: name, servers: []string{"tacet"}}
	twofold := target{"2", false, func(tacet, _ float64) bool { return tacet <= 2 }}
	for _, c := range everyChange {
		bound := twofold
		if slices.Contains(c.growsWith, what) {
			bound = target{}
		}
		for _, f := range []figure{{label: "CPU", unit: "µs"}, {label: "written", unit: "KiB"}, {label: "CPU of another node", unit: "µs"}, {label: "CPU of PostgreSQL", unit: "µs"}} {
			w.figures = append(w.figures,
				figure{label: fmt.Sprintf("%s at %d %s: %s", c.name, small, what, f.label), unit: f.unit},
				figure{label: fmt.Sprintf("%s at %d %s: %s", c.name, large, what, f.label), unit: f.unit},
				figure{fmt.Sprintf("%s: growth with %s, %s", c.name, what, f.label), "times", bound})
		}
	}
	w.run = func(ctx context.Context, s *server) (values []float64, err error) {
		in := &installation{nodes: []*server{s}}
		defer in.stopFollower()
		var costs [2][]float64
		for i, size := range []int{small, large} {
			if err := grow(in, ctx, size); err != nil {
				return nil, err
			}
			if _, err := admin.ResetRules.Call(ctx, in.admin, admin.Grant{}); err != nil { // so that it starts alike
				return nil, err
			}
			for _, c := range everyChange {
				cost, err := in.costOf(ctx, c)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", c.name, err)
				}
				costs[i] = append(costs[i], cost...)
			}
		}
		for i := range costs[0] {
			values = append(values, costs[0][i], costs[1][i], costs[1][i]/costs[0][i])
		}
		return values, nil
	}
	return w
}

// costOf returns the mean CPU and bytes written of the first node, and the CPU of the other node and the database.
func (in *installation) costOf(ctx context.Context, c accountChange) ([]float64, error) {
	if err := c.make(in, ctx, 0); err != nil { // pays for bcrypt, and for connections
		return nil, err
	}
	var backends []int
	if postgres != nil {
		const connected = `SELECT array_agg(pid) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`
		if err := testpg.Exec(in.nodes[0].databaseURL, connected, &backends); err != nil {
			return nil, err
		}
	}
	before := in.used(backends)
	for n := range changesMeasured {
		// The pause lets another node meet each change alone, as it would in real use.
		if err := cmp.Or(c.make(in, ctx, 1+n), sleep(ctx, 10*time.Millisecond)); err != nil {
			return nil, err
		}
	}
	cost := in.used(backends)
	for i := range cost {
		cost[i] = (cost[i] - before[i]) / changesMeasured
	}
	return cost, nil
}

func (in *installation) used(backends []int) []float64 {
	first := in.nodes[0]
	other, database := math.NaN(), math.NaN()
	if postgres != nil {
		other, database = exactCPU(in.nodes[1].process.Process.Pid), 0
		for _, pid := range backends {
			database += exactCPU(pid)
		}
	}
	return []float64{exactCPU(first.process.Process.Pid), valueAfter(first.proc("io"), "wchar:") / 1024, other, database}
}

// exactCPU returns a process's microseconds. The hundredths of a second that server.cpu counts are too coarse here.
func exactCPU(pid int) float64 {
	const schedulerClock = 2 // this is how clock_getcpuclockid(3) names another process's clock
	var used unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) != nil {
		return math.NaN()
	}
	return float64(used.Nano()) / 1000
}

// start restarts the nodes with the changer, and with further declared users, rules and tokens.
func (in *installation) start(ctx context.Context, users, rules, tokens []string) error {
	s := in.nodes[0]
	hash, err := acl.HashPassword(password)
	if err != nil {
		return err
	}
	var accounts []string
	for _, name := range append(users, changer) {
		accounts = append(accounts, name+":"+string(hash)+":user")
	}
	file, err := json.Marshal(map[string][]string{"auth-users": accounts, "auth-access": rules, "auth-tokens": tokens})
	if err != nil {
		return err
	}
	in.stopFollower()
	if err := os.WriteFile(filepath.Join(s.folder, "accounts.yml"), file, 0o600); err != nil {
		return err
	}
	if err := s.restart(ctx, "NTFY_CONFIG_FILE=accounts.yml", "NTFY_KEEPALIVE_INTERVAL=1h", "NTFY_MANAGER_INTERVAL=1h"); err != nil { // periodic work is no change's cost
		return err
	}
	plainClient.CloseIdleConnections() // those to the last process would fail a POST
	sockets, _ := filepath.Glob(filepath.Join(s.folder, "*.sock"))
	if len(sockets) != 1 {
		return fmt.Errorf("the server has %d sockets for commands", len(sockets))
	}
	in.admin = admin.Remote(sockets[0])
	if postgres == nil {
		return nil
	}
	return in.startFollower(ctx)
}

func (in *installation) startFollower(ctx context.Context) (err error) {
	first := in.nodes[0]
	s := &server{subject: first.subject}
	if s.folder, err = os.MkdirTemp(first.folder, "follower"); err != nil {
		return err
	}
	for _, file := range []string{"tacet.key", "accounts.yml"} {
		err = cmp.Or(err, os.Link(filepath.Join(first.folder, file), filepath.Join(s.folder, file)))
	}
	if err != nil {
		return err
	}
	if s.address, err = freeAddress(); err != nil {
		return err
	}
	in.nodes = append(in.nodes, s)
	s.env = slices.DeleteFunc(slices.Clone(s.env), func(variable string) bool { return strings.HasPrefix(variable, "TACET_WIREGUARD") })
	return s.restart(ctx, "NTFY_LISTEN_HTTP="+s.address, "NTFY_PROFILE_LISTEN_HTTP=")
}

func (in *installation) stopFollower() {
	for _, s := range in.nodes[1:] {
		s.remove()
	}
	in.nodes = in.nodes[:1]
}

// withUsers gives each user a rule and a token.
func (in *installation) withUsers(ctx context.Context, size int) error {
	var users, rules, tokens []string
	for n := range size {
		name := fmt.Sprint("user", n)
		users, rules, tokens = append(users, name), append(rules, name+":"+name+":rw"), append(tokens, name+":"+string(acl.NewToken()))
	}
	return in.start(ctx, users, rules, tokens)
}

// withTokens gives them all to the user who makes the changes.
func (in *installation) withTokens(ctx context.Context, size int) error {
	var tokens []string
	for range size {
		tokens = append(tokens, changer+":"+string(acl.NewToken()))
	}
	return in.start(ctx, nil, nil, tokens)
}

// withStreams opens streams of 50 endpoints on each node. For every two streams
// there is a rule for everyone, which comes before the one that lets them read.
func (in *installation) withStreams(ctx context.Context, size int) error {
	rules := []string{"*:upBench*:rw"}
	for n := range size / 2 {
		rules = append(rules, fmt.Sprintf("*:announcements%d:ro", n))
	}
	token := string(acl.NewToken())
	if err := in.start(ctx, []string{"phones"}, rules, []string{"phones:" + token}); err != nil {
		return err
	}
	endpoints := func(phone int) string {
		names := make([]string, 50)
		for i := range names {
			names[i] = endpoint(phone*len(names) + i)
		}
		return strings.Join(names, ",")
	}
	for _, s := range in.nodes {
		s.authorization = "Bearer " + token
		if err := (&fleet{size: size, format: "ws", atOnce: 8, topic: endpoints}).connect(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// withPeers adds devices that have a place in the first node's tunnel.
func (in *installation) withPeers(ctx context.Context, size int) error {
	if !in.network.IsValid() {
		in.network = netip.MustParsePrefix("10.213.0.0/16")
		in.nodes[0].env = append(in.nodes[0].env, "TACET_PRIVATE_NETWORKS=127.0.0.0/8") // or logins would need the tunnel
		if err := cmp.Or(in.nodes[0].enableTunnel(ctx), in.start(ctx, nil, nil, nil)); err != nil {
			return err
		}
	}
	for in.peers < size {
		if err := in.addDevice(ctx, 0); err != nil {
			return err
		}
	}
	return nil
}

func (in *installation) logIn(ctx context.Context, _ int) error {
	answer, err := in.request(ctx, http.MethodPost, "/v1/account/login", "")
	in.tokens = append(in.tokens, gjson.GetBytes(answer, "token").String())
	return err
}

func (in *installation) logOut(ctx context.Context, _ int) error {
	token := in.tokens[0]
	in.tokens = in.tokens[1:]
	_, err := in.request(ctx, http.MethodDelete, "/v1/account/token?token="+token, "")
	return err
}

func (in *installation) savePreference(ctx context.Context, n int) error {
	_, err := in.request(ctx, http.MethodPatch, "/v1/account/settings", fmt.Sprintf(`{"notification":{"delete_after":%d}}`, n))
	return err
}

// setRuleOf and addDevice ask of the server what the commands do.
func setRuleOf(user string) func(*installation, context.Context, int) error {
	return func(in *installation, ctx context.Context, n int) error {
		grant := admin.Grant{User: user, Pattern: topic.Pattern(fmt.Sprint("topic", n)), Permission: acl.Read}
		if _, err := admin.SetRule.Call(ctx, in.admin, grant); err != nil {
			return err
		}
		_, err := admin.FindUsers.Call(ctx, in.admin, admin.UserQuery{Name: user, WithoutTokens: true})
		return err
	}
}

func (in *installation) addDevice(ctx context.Context, _ int) error {
	in.peers++
	order := acl.DeviceOrder{Name: fmt.Sprint("device", in.peers), Endpoints: topic.Patterns{"up*"}}
	if in.network.IsValid() {
		order.Network, order.Server, order.Key = in.network, netip.MustParseAddr(tunnelAddress), wgkey.NewPrivate().Public()
	}
	_, err := admin.AddDevice.Call(ctx, in.admin, order)
	return err
}

func (in *installation) request(ctx context.Context, method, target, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+in.nodes[0].address+target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(changer, password)
	response, err := plainClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}
