package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/tacet-push/tacet/internal/parse/yamlfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// Config is what client.yml says.
type Config struct {
	Host          Host // where a topic with no host is
	Subscriptions []Subscription
	login         Login
}

// A Subscription is an item of the subscribe list.
type Subscription struct {
	Command string // empty to print messages
	topic   string
	login   *Login // nil to leave the choice to the flags and defaults
	filters url.Values
}

// Query returns what a subscription reads. Its own login beats the one given.
func (c *Config) Query(s Subscription, login Login) (Query, error) {
	target, err := c.Target(s.topic, login)
	if s.login != nil {
		target.Login = *s.login
	}
	return Query{Target: target, Filters: s.filters}, err
}

// LoadConfig reads a file or, given no path, the first default file that exists.
// Its error has a line for each mistake.
func LoadConfig(path string) (*Config, error) {
	if path == "" {
		if path = firstFile(configFolder()); path == "" {
			return new(Config), nil
		}
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parseConfig(path, data)
}

// configFolder is /etc for root, as in ntfy, and for a service that has no home.
func configFolder() string {
	if folder, err := os.UserConfigDir(); err == nil && os.Getuid() != 0 {
		return folder
	}
	return "/etc"
}

func firstFile(folder string) string {
	for _, program := range []string{"tacet", "ntfy"} {
		if path := filepath.Join(folder, program, "client.yml"); smallfile.Exists(path) {
			return path
		}
	}
	return ""
}

func parseConfig(path string, data []byte) (*Config, error) {
	pairs, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	file := &configFile{path: path}
	keys := file.mapping(pairs, "default-host", "default-user", "default-password", "default-token", "default-command", "subscribe")
	config := new(Config)
	if host := file.text(keys["default-host"]); host != "" {
		if config.Host, err = ParseHost(host); err != nil {
			file.fail(keys["default-host"], "default-host: %v", err)
		}
	}
	if login := file.login(keys, "default-"); login != nil {
		config.login = *login
	}
	command := file.text(keys["default-command"])
	for _, item := range file.items(keys["subscribe"]) {
		s := file.subscription(item)
		s.Command = cmp.Or(s.Command, command)
		config.Subscriptions = append(config.Subscriptions, s)
	}
	if err := errors.Join(file.problems...); err != nil {
		return nil, err
	}
	return config, nil
}
