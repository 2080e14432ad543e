// Package config turns the settings file, the environment and flags into typed
// settings. Each key is declared once: in keys.go, or in the section that it
// takes from a feature's file. The package is a part of the tacet server, and is
// not meant for new use by other modules.
package config

import (
	"io/fs"
	"log/slog"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ban"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/matrix"
)

// Config is every setting, checked and with its default filled in.
type Config struct {
	File     string   // the settings file that was read, if any
	Warnings []string // what the operator should hear at start

	BaseURL        origin.Origin
	BaseURLAliases []origin.Origin
	Listen         Listen
	ACME           ACME
	Proxy          Proxy
	Private        Private
	Tunnel         Tunnel

	KeepaliveInterval          time.Duration
	WebSocketKeepaliveInterval time.Duration
	ManagerInterval            time.Duration

	Cluster Cluster

	StorageKeyFile    string // empty only when there is no database file
	BackupDir         string
	CacheFile         string
	CacheDuration     time.Duration
	CacheSizeLimit    int64
	MessageSizeLimit  int64
	MessageDelayLimit time.Duration
	DisallowedTopics  []topic.Name
	TemplateDir       string
	Attachments       Attachments

	Auth        Auth
	Accounts    Accounts
	Limits      acl.Limits
	Ban         ban.Settings
	Mail        Mail
	Web         Web
	WebPush     WebPush
	UnifiedPush UnifiedPush
	AlarmTopic  topic.Name
	Upstream    Upstream
	Marmot      Marmot
	Wake        Wake
	Log         Log

	MatrixPayload     matrix.Mode
	MatrixAppPayloads map[string]matrix.Mode // by app_id, in place of MatrixPayload
	EnableMetrics     bool

	texts map[string]string // each key's value as it was written, for Reload
}

// HasBroker reports whether the server takes messages. A gateway alone does not.
func (c *Config) HasBroker() bool {
	return len(c.Listen.HTTP)+len(c.Listen.HTTPS) > 0 || c.Listen.Unix != ""
}

// HasAccounts reports whether there is access control.
func (c *Config) HasAccounts() bool { return c.Auth.File != "" || c.IsCluster() }

// Listen says where the server answers. Empty means not at all.
type Listen struct {
	HTTP, HTTPS       []string
	CertFile, KeyFile string
	Unix              string
	UnixMode          fs.FileMode
	Metrics, Profile  string
}

// Proxy says how to find a client's address behind a reverse proxy.
type Proxy struct {
	Behind  bool
	Header  string
	Trusted ipaddr.Ranges
}

// Auth is access control, which exists only with File or database-url.
type Auth struct {
	File          string
	DefaultAccess acl.Permission
	BootstrapUser string
	Declared      acl.Declared
}

// Accounts says what users may do for themselves.
type Accounts struct {
	Login, RequireLogin  bool // only reported to web clients
	Signup, Reservations bool
}

// Attachments are accepted only when Dir or Bucket is set.
type Attachments struct {
	Dir       string
	Bucket    *upload.Bucket
	TotalSize int64
}

// On reports whether uploads are accepted.
func (a Attachments) On() bool { return a.Dir != "" || a.Bucket != nil }

// Mail is sent if SenderAddr is set, and received if Listen is.
type Mail struct {
	SenderAddr, From, User, Password string
	Verify                           bool
	Listen, Domain, Prefix           string
}

// UnifiedPush says which topics are endpoints, and whether they have owners.
type UnifiedPush struct {
	Topics    topic.Patterns
	Ownership bool
	Retention time.Duration // how long a push waits that has not arrived
}

// Log says what is logged, and where.
type Log struct {
	Level     slog.Level
	Overrides []logging.Override
	Format    logging.Format
	File      string // empty for standard error
}
