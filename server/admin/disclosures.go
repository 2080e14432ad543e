package admin

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/matrix"
)

// A Party is someone who learns something under the running settings.
type Party struct {
	Name           string
	Learns, Spared []Fact
}

// A Fact names the setting that makes it true, if one does.
type Fact struct{ Text, Setting string }

// A disclosure is one rule: if it holds, a party learns something, or is spared it.
type disclosure struct {
	holds         bool
	party         string
	learns        bool
	text, setting string
}

const learns, spared = true, false

// disclosures is docs/privacy.md, for one server. Parties are shown in the order
// of their first rows.
func disclosures(c *config.Config, e Exposure) []disclosure {
	const (
		server   = "This server, and whoever controls its machine"
		anyone   = "Anyone who reaches the server"
		inside   = "Anyone inside the private network"
		network  = "The network on the way"
		proxy    = "The reverse proxy"
		logs     = "Someone who reads the logs or metrics"
		disk     = "Someone who copies the databases"
		keyed    = "Someone who also has the key file"
		accounts = "Another account that may read endpoints"
		siblings = "Another phone on the same account"
		admins   = "An admin, and a phone that logs in as one"
		phone    = "The phone's distributor"
		relay    = "The ntfy relay"
		vendors  = "Apple or Google"
		gateways = "A wake gateway, once a device binds one of its capabilities"
		hops     = "An Oblivious HTTP relay"
		nostr    = "A Nostr relay"
		browsers = "A browser's vendor, once its user turns notifications on"
		mail     = "The mail relay"
		linked   = "Whoever sees an invitation's link"
		address  = "Whoever has an autopush address"
		issuer   = "The certificate authority"

		unruled = "The messages of any topic whose name they know, unless a rule closes it"
	)
	var (
		up       = &c.Upstream
		cached   = c.CacheFile != "" || c.IsCluster()
		stored   = c.StorageKeyFile != ""
		owned    = c.UnifiedPush.Ownership
		readers  = slices.ContainsFunc(e.Rules, func(a EndpointAccess) bool { return a.HasReader })
		shared   = slices.ContainsFunc(e.Rules, func(a EndpointAccess) bool { return a.Shareable })
		plain    = !c.BaseURL.IsZero() && !c.BaseURL.Secure()
		public   = c.Private.Public == config.ReachAll
		tunnel   = c.Tunnel.Listen != ""
		relayed  = !up.Relay.URL.IsZero()
		firebase = up.Firebase.KeyFile != ""
		apps     = len(up.Apps) > 0
		bridged  = len(c.Wake.Gateways) > 0
		hopped   = slices.ContainsFunc(c.Wake.Gateways, func(g config.WakeGateway) bool { return g.Relay != "" })
		exposed  = slices.ContainsFunc(c.Wake.Gateways, func(g config.WakeGateway) bool { return g.Relay == "" })
		marmot   = len(c.Marmot.Keys) > 0
		woken    = relayed || firebase || apps || bridged
		pushes   = c.NotifiesBrowsers()
		direct   = up.Proxy == nil
		modes    = append(slices.Collect(maps.Values(c.MatrixAppPayloads)), c.MatrixPayload)
		roomIDs  = slices.ContainsFunc(up.Apps, func(a config.PushApp) bool { return a.MatrixIDs })
		beside   = func(file string) bool { return file != "" && within(filepath.Dir(file), c.StorageKeyFile) }
	)
	byDefault, byRule := openTopics(e.Open)
	return []disclosure{
		{true, server, learns, "Topics, times, client addresses and credentials", ""},
		{true, server, learns, "All that arrives unencrypted: ordinary messages, and whatever a homeserver sends", ""},
		{apps, server, learns, "Device tokens", "push-apps"},
		{c.Wake.Listen != "", server, learns, "Which capabilities lead to one device, and which devices are woken together", "wake-listen"},
		{marmot, server, learns, "Which Marmot devices are woken together, and so the shape of their groups", "marmot-keys"},
		{bridged, server, spared, "The device token inside another gateway's capability", "wake-gateways"},
		{true, server, spared, "The content of encrypted Web Push", ""},

		{public && byDefault, anyone, learns, unruled, "auth-default-access"},
		{public && byRule != "", anyone, learns, byRule, "auth-access"},
		{public && len(e.Open) == 0, anyone, spared, "Messages: reading any topic needs a login", "auth-default-access"},
		{!public && !c.Private.Devices, anyone, spared, "Messages: they are read only inside the private network", "public-access"},
		{!public && c.Private.Devices, anyone, spared, "Messages: from outside they are read only with a device's own token", "public-device-access"},
		{true, anyone, spared, "The list of topics", ""},
		{!public && byDefault, inside, learns, unruled, "auth-default-access"},
		{!public && byRule != "", inside, learns, byRule, "auth-access"},

		{true, network, learns, "Who connects, when, and how much is sent", ""},
		{plain, network, learns, "Topics, messages and passwords, wherever no VPN or proxy encrypts them", "base-url"},
		{!plain && slices.ContainsFunc(c.BaseURLAliases, func(o origin.Origin) bool { return !o.Secure() }), network, learns, "The pushes that come under a plain HTTP alias, wherever no VPN encrypts them", "base-url-aliases"},
		{!plain && slices.ContainsFunc(c.Listen.HTTP, leavesMachine), network, learns, "All that a client sends or reads in plain HTTP, wherever no VPN or proxy encrypts it", "listen-http"},
		{leavesMachine(c.Web.AdminListen), network, learns, "Admins' passwords and all that the console shows, unless a VPN or proxy encrypts them", "admin-listen"},
		{c.BaseURL.Secure(), network, spared, "What is sent over HTTPS", "base-url"},
		{tunnel, network, spared, "What devices read through the tunnel", "wireguard-listen"},
		{c.Proxy.Behind, proxy, learns, "All that passes through it. Its access log holds topics, any ?auth=, and the tokens of autopush clients", "behind-proxy"},

		{true, logs, learns, "Counts, times, routes and error codes", ""},
		{c.Ban.File != "", logs, learns, "The addresses of abusive clients, from the ban file", "ban-file"},
		{true, logs, spared, "Topics, messages, passwords and tokens", ""},

		{c.Auth.File != "", disk, learns, "User names and tiers, and who owns each unnamed endpoint", "auth-file"},
		{c.IsCluster(), disk, learns, "Which unnamed endpoints have one owner, and sealed rows that were deleted", "database-url"},
		{cached, disk, learns, "The number, size and time of messages, and which share a topic", "cache-file"},
		{stored, disk, spared, "Topics, messages, rules, passwords, tokens and client addresses", ""},
		{beside(c.Auth.File) || beside(c.CacheFile) || beside(c.WebPush.File), disk, learns, "The key too, if they copy the whole folder", "storage-key-file"},
		{c.HasAccounts(), keyed, learns, "All that is in an account: rules, password hash, mail addresses, device key", "auth-file"},
		{c.HasAccounts(), keyed, learns, "The audit trail, and the hour in which each phone was last seen", "auth-file"},
		{cached, keyed, learns, "Scheduled messages, and those of any topic that they can guess or find there", "cache-file"},
		{stored && c.Attachments.On(), keyed, learns, "The names of attachments, and the files of those messages", "attachment-cache-dir"},
		{pushes, keyed, learns, "Browsers' subscriptions, with their topics", "web-push-file"},
		{c.ACME.Email != "", keyed, learns, "The keys of the server's certificates, and of its account with the authority", "acme-email"},
		{bridged, keyed, learns, "The capabilities of wake bindings, which wake a phone but do not show its token", "wake-gateways"},
		{stored, keyed, learns, "How many autopush channels each device has, and which of them have a sender's key", ""},
		{stored, keyed, spared, "The messages of a topic that they cannot name", ""},
		{stored, keyed, spared, "An autopush channel's URL, sender and pushes, unless they also have the client's uaid", ""},

		{c.HasAccounts(), linked, learns, "The device's name, and whether its phone has connected. Until the link is used, they can use it", ""},
		{c.HasAccounts(), linked, spared, "The device's token and tunnel key, once its owner has used the link", ""},

		{c.HasAccounts(), address, learns, "The device's token, which is in it", ""},
		{c.HasAccounts(), address, spared, "The pushes of the device's channels, unless they also have the client's uaid", ""},

		{readers && !owned, accounts, learns, "The pushes of any endpoint whose name it knows", "unifiedpush-ownership"},
		{readers && owned, accounts, learns, "The pushes of an endpoint with no owner, such as one that only an admin's phone reads, and ordinary messages to any endpoint", "unifiedpush-ownership"},
		{readers && owned, accounts, spared, "The pushes of an endpoint that another user or device read first", "unifiedpush-ownership"},

		{shared, siblings, learns, "The pushes of any of that account's endpoints whose name it knows, and the account's other topics", ""},
		{shared && owned && tunnel, siblings, spared, "The pushes of a phone that reads through the tunnel as a device of its own", "wireguard-listen"},
		{true, admins, learns, "The messages and pushes of any topic whose name they know, whoever owns it", ""},

		{slices.Contains(modes, matrix.ModeFull), phone, learns, "All that a homeserver sends, which can be text, sender and room name", "matrix-payload"},
		{slices.Contains(modes, matrix.ModeIDs), phone, learns, "Matrix event and room IDs, the unread count and the client's name", "matrix-payload"},
		{slices.Contains(modes, matrix.ModeWake), phone, learns, "That a Matrix app has something new", "matrix-payload"},
		{!slices.Contains(modes, matrix.ModeFull), phone, spared, "A Matrix message's text, sender and room name", "matrix-payload"},

		{relayed, relay, learns, "A hash of the topic's URL, and so a topic that it can guess; a message ID; the time", "upstream-base-url"},
		{relayed && direct, relay, learns, "This server's address", "upstream-proxy"},
		{relayed, relay, spared, "Content, sender and room", ""},

		{bridged, gateways, learns, "The device's token and app, when it is woken, and which devices are woken together", "wake-gateways"},
		{exposed && direct, gateways, learns, "This server's address, unless its item has a relay", "wake-gateways"},
		{bridged, gateways, spared, "Topic, content and sender", ""},
		{hopped, hops, learns, "Which gateway is called, and when", "wake-gateways"},
		{hopped && direct, hops, learns, "This server's address", "upstream-proxy"},
		{hopped, hops, spared, "Token, capability and topic", ""},

		{marmot, nostr, learns, "The sender's address, and the time and size of each trigger", "marmot-relays"},
		{marmot && direct, nostr, learns, "This server's address", "upstream-proxy"},
		{marmot, nostr, spared, "Anything inside a trigger", ""},

		{woken, vendors, learns, "That a device was woken for an app, and when", ""},
		{relayed, vendors, learns, "The hash and the ID that the relay gets", "upstream-base-url"},
		{firebase, vendors, learns, "The topic", "firebase-key-file"},
		{apps, vendors, learns, "A Matrix pusher's client identifier", "push-apps"},
		{roomIDs, vendors, learns, "Matrix room and event IDs", "push-apps"},
		{(firebase || apps) && direct, vendors, learns, "This server's address", "upstream-proxy"},
		{woken, vendors, spared, "Content and sender", ""},

		{pushes, browsers, learns, "That this browser was notified by this site, when, and on which network", "web-push-private-key"},
		{pushes, browsers, learns, "The operator's contact address", "web-push-email-address"},
		{pushes && direct, browsers, learns, "This server's address", "upstream-proxy"},
		{pushes, browsers, spared, "The topic, and a message's content, length and priority", ""},

		{c.Mail.SenderAddr != "", mail, learns, "A mailed message, its recipient and its topic's URL", "smtp-sender-addr"},
		{c.Mail.SenderAddr != "", mail, spared, "The publisher's address", ""},

		{c.ACME.Email != "", issuer, learns, "The server's names, which it publishes, the server's address, and the operator's contact address", "acme-email"},
		{c.ACME.Email != "", issuer, spared, "Anything about users, devices or messages", ""},
	}
}

// openTopics says what can be read with no login. The sentence is empty if no rule opens anything.
func openTopics(open []acl.Decision) (byDefault bool, byRule string) {
	const mostNamed = 20
	var patterns []string
	for _, d := range open {
		if d.RuleOf == "" {
			byDefault = true
		} else {
			patterns = append(patterns, string(d.Pattern))
		}
	}
	if more := len(patterns) - mostNamed; more > 0 {
		patterns = append(patterns[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	if len(patterns) > 0 {
		byRule = "With no login, the messages of these topics, unless a longer rule closes one: " + strings.Join(patterns, ", ")
	}
	return byDefault, byRule
}

// leavesMachine reports whether other machines can reach a listener's address.
func leavesMachine(address string) bool {
	host, _, err := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host)
	return err == nil && host != "localhost" && !ip.IsLoopback()
}

// within reports whether a file lies in a folder or below it, however the two are spelled.
func within(folder, file string) bool {
	resolved := func(path string) string {
		path, _ = filepath.Abs(path)
		target, _ := filepath.EvalSymlinks(path)
		return cmp.Or(target, path)
	}
	below, err := filepath.Rel(resolved(folder), resolved(file))
	return err == nil && filepath.IsLocal(below)
}

func whoLearnsWhat(c *config.Config, e Exposure) (parties []Party) {
	for _, d := range disclosures(c, e) {
		if !d.holds {
			continue
		}
		i := slices.IndexFunc(parties, func(p Party) bool { return p.Name == d.party })
		if i < 0 {
			i, parties = len(parties), append(parties, Party{Name: d.party})
		}
		if p, fact := &parties[i], (Fact{d.text, d.setting}); d.learns {
			p.Learns = append(p.Learns, fact)
		} else {
			p.Spared = append(p.Spared, fact)
		}
	}
	return parties
}
