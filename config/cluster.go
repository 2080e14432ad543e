package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// Cluster is for nodes that share a PostgreSQL database.
type Cluster struct {
	DatabaseURL               string // empty for SQLite; it holds a password
	DrainDelay, DrainDuration time.Duration
}

// IsCluster reports whether the data is in PostgreSQL, where other nodes may use it too.
func (c *Config) IsCluster() bool { return c.Cluster.DatabaseURL != "" }

var errUnescaped = errors.New("in a user name or a password, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25")

var sslModes = []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}

// escapeLogin escapes what a URL may not hold but can mean only itself, such as a space or a ^.
func escapeLogin(login string) string {
	return strayInLogin.ReplaceAllStringFunc(login, url.PathEscape)
}

var strayInLogin = regexp.MustCompile(`[^\w.~!$&'()*+,;=:%@/?#-]`)

// parseDatabaseURL turns ntfy's pool parameters into the driver's. No error quotes the text.
func parseDatabaseURL(text string) (string, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return "", errors.New("write it like postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	// A piece of the password would otherwise be taken for a host or a database, and be logged.
	if login, host, found := strings.Cut(rest, "@"); found {
		if _, err := url.PathUnescape(login); err != nil || strings.ContainsAny(login, "/?#") || strings.Contains(host, "@") {
			return "", errUnescaped
		}
		rest = escapeLogin(login) + "@" + host
	}
	address, query, _ := strings.Cut(rest, "?")
	if strings.Count(address, "/") > 1 { // one slash alone may come before the parameters
		address = strings.TrimRight(address, "/")
	}
	var parameters []string
	for parameter := range strings.SplitSeq(query, "&") {
		var err error
		name, value, _ := strings.Cut(parameter, "=")
		switch name {
		case "", "pool_max_idle_conns":
			continue
		case "sslmode":
			parameter = strings.ToLower(parameter)
			if !slices.Contains(sslModes, strings.ToLower(value)) {
				err = errors.New("the choices are " + strings.Join(sslModes, ", "))
			}
		case "pool_max_conns":
			if n, countErr := parseCount(value); countErr != nil || n < 1 {
				err = errors.New("write a number from 1 up")
			}
		case "pool_conn_max_lifetime", "pool_conn_max_idle_time":
			var limit time.Duration
			if limit, err = lenient.Duration(value); err == nil && limit == 0 {
				continue
			}
			parameter = strings.Replace(name, "conn_max", "max_conn", 1) + "=" + limit.String()
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		parameters = append(parameters, parameter)
	}
	return strings.TrimSuffix(scheme+"://"+address+"?"+strings.Join(parameters, "&"), "?"), nil
}

func (d *draft) checkCluster() {
	if d.IsCluster() && d.StorageKeyFile == "" {
		d.valueOf("database-url").fail(errors.New("it needs storage-key-file, with the same key on every node; set that too"))
	}
}

var replacedByDatabase = []string{"cache-file", "auth-file", "web-push-file"}

// checkOneStore is for serving: "tacet migrate" needs both kinds of setting.
func (d *draft) checkOneStore() {
	switch v := d.valueOf("backup-dir"); {
	case v.isEmpty():
	case d.IsCluster():
		v.fail(errors.New("tacet cannot back up the data in database-url; remove this key, and schedule pg_dump"))
	case d.Auth.File+d.CacheFile+d.WebPush.File+d.Wake.Listen == "":
		v.fail(errors.New("there is no database to back up; set cache-file or auth-file too"))
	}
	for _, name := range replacedByDatabase {
		if v := d.valueOf(name); d.IsCluster() && !v.isEmpty() {
			v.fail(errors.New(`database-url takes its place; remove one of the two, after "tacet migrate" if the data is to move`))
		}
	}
}

// has reports whether a key is set, or one that takes its place.
func (d *draft) has(name string) bool {
	return !d.valueOf(name).isEmpty() || slices.Contains(replacedByDatabase, name) && !d.valueOf("database-url").isEmpty()
}
