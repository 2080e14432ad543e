package config

import (
	"log/slog"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/limit/ban"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/topic"
)

// sections declares every key that works, bound to its field of the draft. A
// row is the name, one-letter flag, default, meaning and binding. Keys are
// applied from top to bottom.
func (d *draft) sections() []section {
	limits, up := &d.Limits, &d.Upstream
	return []section{
		{"Listening", []key{
			{"base-url", "B", "", "The URL under which phones and homeservers reach this server, with no path", one(&d.BaseURL, d.parseBaseURL)},
			{"base-url-aliases", "", "", "Other URLs under which phones know this server", list(&d.BaseURLAliases, d.parseBaseURL)},
			{"listen-http", "l", ":80", "Addresses for HTTP; - for none", listeners(&d.Listen.HTTP)},
			{"listen-https", "L", "", "Addresses for HTTPS; needs acme-email, or cert-file and key-file", listeners(&d.Listen.HTTPS)},
			{"cert-file", "E", "", "The certificate chain for HTTPS, in PEM form", one(&d.Listen.CertFile, parseFilePath)},
			{"key-file", "K", "", "The private key for HTTPS, in PEM form", one(&d.Listen.KeyFile, parseFilePath)},
			{"listen-unix", "U", "", "Path of a Unix socket for HTTP", one(&d.Listen.Unix, parseFilePath)},
			{"listen-unix-mode", "", "", "File mode of that socket, such as 0660; unset leaves it to the umask", one(&d.Listen.UnixMode, parseFileMode)},
			{"behind-proxy", "P", "false", "Take the client's address from a header; only for a server that clients cannot reach directly", toggle(&d.Proxy.Behind)},
			{"proxy-forwarded-header", "", "X-Forwarded-For", "The header that holds the client's address", one(&d.Proxy.Header, parseHeaderName)},
			{"proxy-trusted-hosts", "", "", "Hosts to skip in that header; the last address left is the client's", d.hosts(&d.Proxy.Trusted)},
			{"keepalive-interval", "k", "45s", "Time between keepalives on a stream; at least 5s, and under 77s for Android's JSON stream", one(&d.KeepaliveInterval, parseInterval)},
			{"websocket-keepalive-interval", "", "", "The same for WebSockets alone; unset follows keepalive-interval", one(&d.WebSocketKeepaliveInterval, parseInterval)},
		}},
		d.acmeSection(),
		{"Private access", []key{
			{"private-networks", "", "", "Hosts that may read and administer, as the tunnel's devices may", d.hosts(&d.Private.Networks)},
			{"public-access", "", "", "What all others may do: pushes, publish or all; unset means publish with a tunnel, private-networks or public-device-access, else all", one(&d.Private.Public, parseReach)},
			{"public-device-access", "", "false", "Let a device read from anywhere with its own token; passwords and administration stay inside", toggle(&d.Private.Devices)},
			{"wireguard-listen", "", "", "The UDP address of the built-in WireGuard endpoint; unset turns it off", one(&d.Tunnel.Listen, parseListenAddress)},
			{"wireguard-endpoint", "", "", "The host and port under which devices reach that address", one(&d.Tunnel.Endpoint, parseRemoteAddress)},
			{"wireguard-address", "", "", "The server's address inside the tunnel: the one that base-url resolves to; unset takes it from base-url, if that has one", one(&d.Tunnel.Address, parseTunnelAddress)},
			{"wireguard-network", "", "", "The range of the devices' addresses; unset means 10.213.0.0/16, or fd74:6163:6574::/64", one(&d.Tunnel.Network, parseDeviceNetwork)},
			{"wireguard-forward", "", "", "Ports of the tunnel that lead to other hosts, each as port:host:port", list(&d.Tunnel.Forwards, parseForward)},
			{"wireguard-mtu", "", "1280", "The largest packet inside the tunnel; more can hang on mobile networks", one(&d.Tunnel.MTU, parseMTU)},
		}},
		{"Messages", []key{
			{"cache-file", "C", "", "The SQLite file for messages; unset, or :memory:, keeps them in memory", one(&d.CacheFile, parseCacheFile)},
			{"storage-key-file", "", "", "The key that seals the databases; unset means the tacet.key beside auth-file, cache-file or web-push-file, which is made beside the first", one(&d.StorageKeyFile, parseFilePath)},
			{"backup-dir", "", "", "The folder in which the server keeps a daily backup of the last seven days, without the key; not with database-url", one(&d.BackupDir, parseFolder)},
			{"cache-duration", "b", "12h", "How long a message is kept; 0 keeps none", one(&d.CacheDuration, lenient.Duration)},
			{"cache-size-limit", "", "1G", "Room for all stored messages; each sender and each endpoint may fill a tenth", one(&d.CacheSizeLimit, parseSize)},
			{"message-size-limit", "", "4K", "The largest message; at most 5M", one(&d.MessageSizeLimit, parseSize)},
			{"message-delay-limit", "", "3d", "How far ahead a message may be scheduled", one(&d.MessageDelayLimit, lenient.Duration)},
			{"template-dir", "", "/etc/ntfy/templates", "The folder of named templates, as NAME.yml", one(&d.TemplateDir, parseFolder)},
			{"manager-interval", "m", "1m", "Time between removals of expired data; at least 5s", one(&d.ManagerInterval, parseInterval)},
			{"disallowed-topics", "", "", "Names that may not be topics, besides the built-in ones", list(&d.DisallowedTopics, topic.Parse)},
		}},
		{"Cluster", []key{
			{"database-url", "", "", "A postgres:// URL in place of the SQLite files, for any number of nodes; it turns access control on", one(&d.Cluster.DatabaseURL, parseDatabaseURL)},
			{"drain-delay", "", "5s", "With database-url: how long a stopping node reports that it is not ready before it ends streams", one(&d.Cluster.DrainDelay, lenient.Duration)},
			{"drain-duration", "", "15s", "With database-url: the time over which it then ends them", one(&d.Cluster.DrainDuration, lenient.Duration)},
		}},
		{"Attachments", []key{
			{"attachment-cache-dir", "", "", "The folder or s3:// URL for uploads, which also need base-url; unset turns them off", one(&d.Attachments.Dir, d.parseAttachmentPlace)},
			{"attachment-total-size-limit", "A", "5G", "Room for all uploads", one(&d.Attachments.TotalSize, lenient.Size)},
			{"attachment-file-size-limit", "Y", "15M", "The largest upload", one(&limits.Attachments.FileSize, lenient.Size)},
			{"attachment-expiry-duration", "X", "3h", "How long an upload is kept", one(&limits.Attachments.Expiry, lenient.Duration)},
			{"visitor-attachment-total-size-limit", "", "100M", "Room for one visitor's uploads", one(&limits.Attachments.TotalSize, lenient.Size)},
			{"visitor-attachment-daily-bandwidth-limit", "", "500M", "What one visitor's uploads, their downloads and its polls may transfer in a day", one(&limits.Attachments.Bandwidth, lenient.Size)},
		}},
		{"Access", []key{
			{"auth-file", "H", "", "The SQLite file for users and rules; without it or database-url there is no access control", one(&d.Auth.File, parseDatabaseFile)},
			{"auth-default-access", "p", "read-write", "The permission where no rule matches", one(&d.Auth.DefaultAccess, acl.ParsePermission)},
			{"auth-users", "", "", "Users, each as name:hash:role", each(d.Auth.Declared.AddUser)},
			{"auth-access", "", "", "Rules, each as name:pattern:permission", each(d.Auth.Declared.AddRule)},
			{"auth-tokens", "", "", "Tokens, each as name:token or name:token:label", each(d.Auth.Declared.AddToken)},
			{"auth-bootstrap-user", "", "", "An account that may read endpoints, made on the first start; its password goes to a file", one(&d.Auth.BootstrapUser, parseUserName)},
		}},
		{"Accounts", []key{
			{"enable-login", "", "false", "Tell web clients to offer a login; the API takes credentials regardless", toggle(&d.Accounts.Login)},
			{"require-login", "", "false", "Tell web clients to insist on a login; it is not an access rule", toggle(&d.Accounts.RequireLogin)},
			{"enable-signup", "", "false", "Let anyone make an account", toggle(&d.Accounts.Signup)},
			{"enable-reservations", "", "false", "Tell web clients to offer topic reservations", toggle(&d.Accounts.Reservations)},
		}},
		d.webSection(),
		{"Mail", []key{
			{"smtp-sender-addr", "", "", "Host and port of the server that takes outgoing mail; unset turns it off", one(&d.Mail.SenderAddr, parseListenAddress)},
			{"smtp-sender-from", "", "", "The sender's address on outgoing mail", one(&d.Mail.From, parseMailAddress)},
			{"smtp-sender-user", "", "", "The login for that server", one(&d.Mail.User, verbatim)},
			{"smtp-sender-pass", "", "", "Its password", one(&d.Mail.Password, verbatim)},
			{"smtp-sender-verify", "", "false", "Send mail only to addresses that the publisher's account has verified", toggle(&d.Mail.Verify)},
			{"smtp-server-listen", "", "", "An address for incoming mail; unset turns it off", one(&d.Mail.Listen, parseListenAddress)},
			{"smtp-server-domain", "", "", "The domain of the topics' mail addresses", one(&d.Mail.Domain, verbatim)},
			{"smtp-server-addr-prefix", "", "", "What comes before the topic in those addresses", one(&d.Mail.Prefix, verbatim)},
			{"visitor-email-limit-burst", "", "16", "Mails by one visitor at once", one(&limits.Emails.Burst, parseCount)},
			{"visitor-email-limit-replenish", "", "1h", "Time to earn one more mail; 0 for no limit", one(&limits.Emails.Replenish, lenient.Duration)},
		}},
		{"Matrix and UnifiedPush", []key{
			{"matrix-payload", "", "ids", "How much of a Matrix notification reaches the phone: ids, wake or full; after a comma, APP_ID:MODE for one app", d.matrixPayloads()},
			{"unifiedpush-topics", "", "up*", "Patterns of the topics that are endpoints", list(&d.UnifiedPush.Topics, topic.ParsePattern)},
			{"unifiedpush-ownership", "", "false", "Give an endpoint's pushes only to the account that first read it", toggle(&d.UnifiedPush.Ownership)},
			{"alarm-topic", "", "", "A topic on which the server tells when a fault begins and ends; unset turns its own checks off", one(&d.AlarmTopic, topic.Parse)},
			{"unifiedpush-retention", "", "14d", "How long a push waits that its phone is not known to have; 0 ends it at cache-duration", one(&d.UnifiedPush.Retention, lenient.Duration)},
		}},
		{"Waking phones", []key{
			{"upstream-base-url", "", "", "The ntfy server that wakes the iOS app: https://ntfy.sh for the one from the App Store", one(&up.Relay.URL, origin.Parse)},
			{"upstream-access-token", "", "", "The token of an account on that server", one(&up.Relay.AccessToken, parseAccessToken)},
			{"upstream-topics", "", "", "Patterns of the topics that ping it; unset means all messages but those of UnifiedPush", list(&up.Relay.Topics, topic.ParsePattern)},
			{"upstream-window", "", "0", "Its pings for one topic within this time become one, and one more at the end; 0 sends each", one(&up.Relay.Window, parseWakeWait)},
			{"firebase-key-file", "F", "", "A service account's JSON key, to wake self-built ntfy apps", one(&up.Firebase.KeyFile, parseFilePath)},
			{"firebase-url", "", fcmURL, "The address of FCM for that key", one(&up.Firebase.URL, origin.Parse)},
			{"push-apps", "", "", "Apps that are woken through APNs or FCM, each with the fields in the next table", records(d.addPushApp)},
			{"upstream-proxy", "", "", "A socks5:// address through which every wake goes", one(&up.Proxy, ParseProxy)},
			{"upstream-delay", "", "0", "Each wake waits a random time up to this, to blur when its message came", one(&up.Delay, parseWakeWait)},
			{"upstream-destination-limit-burst", "", "60", "Wakes for one device or topic at once; more wait", one(&up.PerDestination.Burst, parseWakeBurst)},
			{"upstream-destination-limit-replenish", "", "1s", "Time to earn one more such wake; 0 for no limit", one(&up.PerDestination.Replenish, parseWakeWait)},
			{"upstream-limit-burst", "", "10000", "Wakes to all upstreams at once; more wait", one(&up.Overall.Burst, parseWakeBurst)},
			{"upstream-limit-replenish", "", "1ms", "Time to earn one more wake; 0 for no limit", one(&up.Overall.Replenish, parseWakeWait)},
		}},
		d.marmotSection(),
		d.wakeSection(),
		{"Endpoint limits", []key{
			{"unifiedpush-push-limit-burst", "", "1000", "Pushes to one endpoint at once", one(&limits.EndpointPushes.Burst, parseCount)},
			{"unifiedpush-push-limit-replenish", "", "1s", "Time to earn one more such push; 0 for no limit", one(&limits.EndpointPushes.Replenish, lenient.Duration)},
			{"unifiedpush-unread-limit-burst", "", "1000", "Pushes by one sender at once to endpoints that nobody has read yet", one(&limits.UnreadPushes.Burst, parseCount)},
			{"unifiedpush-unread-limit-replenish", "", "100ms", "Time to earn one more such push; 0 for no limit", one(&limits.UnreadPushes.Replenish, lenient.Duration)},
			{"unifiedpush-first-read-limit-burst", "", "20000", "Endpoints that one account may read for the first time at once", one(&limits.FirstReads.Burst, parseCount)},
			{"unifiedpush-first-read-limit-replenish", "", "1s", "Time to earn one more first read; 0 for no limit", one(&limits.FirstReads.Replenish, lenient.Duration)},
			{"unifiedpush-subscription-limit", "", "20000", "Open subscriptions to endpoints by one account", one(&limits.EndpointSubscriptions, parseCount)},
		}},
		{"Visitor limits", []key{
			{"global-topic-limit", "T", "15000", "Topics in use on the server, endpoints aside", one(&limits.Topics, parseCount)},
			{"visitor-subscription-limit", "", "30", "Open subscriptions by one visitor", one(&limits.Subscriptions, parseCount)},
			{"visitor-request-limit-burst", "", "60", "Requests by one visitor at once", one(&limits.Requests.Burst, parseCount)},
			{"visitor-request-limit-replenish", "", "5s", "Time to earn one more request; 0 for no limit", one(&limits.Requests.Replenish, lenient.Duration)},
			{"visitor-request-limit-exempt-hosts", "", "", "Hosts that are free of the request, message and endpoint limits", d.hosts(&limits.Exempt)},
			{"visitor-message-daily-limit", "", "0", "Messages by one visitor in a day; 0 derives it from the request limit", one(&limits.DailyMessages, parseCount)},
			{"visitor-topic-creation-limit-burst", "", "100", "New topics by one visitor at once; 0 for no limit", one(&limits.NewTopics.Burst, parseCount)},
			{"visitor-topic-creation-limit-replenish", "", "1m", "Time to earn one more new topic; 0 for no limit", one(&limits.NewTopics.Replenish, lenient.Duration)},
			{"visitor-prefix-bits-ipv4", "", "32", "Leading bits of an IPv4 address that tell visitors apart", one(&limits.Grouping.IPv4, prefixBits(32))},
			{"visitor-prefix-bits-ipv6", "", "64", "Leading bits of an IPv6 address that tell visitors apart", one(&limits.Grouping.IPv6, prefixBits(128))},
		}},
		{"Banning", []key{
			{"ban-file", "", "", "A file to which abusive addresses are added, in clear, for fail2ban; unset turns it off", one(&d.Ban.File, parseFilePath)},
			{"ban-window", "", "10m", "The period in which an address's refusals are added up", one(&d.Ban.Window, lenient.Duration)},
			{"ban-threshold", "", "100", "The sum above which it is written to the file", one(&d.Ban.Threshold, parseCount)},
			{"ban-weights", "", "42909:10", "What refusals count, each as code:weight, like 41002:0.05, where 403 or 4* covers many codes; any other counts 1", list(&d.Ban.Weights, ban.ParseWeight)},
		}},
		{"Logs and metrics", []key{
			{"log-level", "", "info", "The least severe lines to log: trace, debug, info, warn or error", one(&d.Log.Level, logging.ParseLevel)},
			{"debug", "d", "false", "Log at debug level, whatever log-level says", whenOn(func(value) { d.Log.Level = slog.LevelDebug })},
			{"trace", "", "false", "Log at trace level, whatever log-level and debug say", whenOn(func(value) { d.Log.Level = logging.LevelTrace })},
			{"log-level-overrides", "", "", "Levels for certain lines, each as field=value -> level or field -> level", list(&d.Log.Overrides, parseLogOverride)},
			{"log-format", "", "text", "The form of a log line: text or json", one(&d.Log.Format.JSON, parseIsJSON)},
			{"no-log-dates", "", "false", "Leave the time out of log lines", toggle(&d.Log.Format.NoDates)},
			{"log-file", "", "", "The file to log to; unset means standard error", one(&d.Log.File, parseFilePath)},
			{"enable-metrics", "", "false", "Serve Prometheus metrics at /metrics", toggle(&d.EnableMetrics)},
			{"metrics-listen-http", "", "", "An address that serves the metrics, in place of the public listeners", one(&d.Listen.Metrics, parseListenAddress)},
			{"profile-listen-http", "", "", "An address that serves Go's profiler", one(&d.Listen.Profile, parseListenAddress)},
		}},
	}
}
