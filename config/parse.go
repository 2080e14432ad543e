package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/mail"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// No error in this file quotes its input, which may be a misplaced secret.

// parseInterval reads the period of something that the server does again and again.
func parseInterval(text string) (time.Duration, error) {
	interval, err := lenient.Duration(text)
	if err == nil && interval < 5*time.Second {
		return 0, errors.New("too short; the least is 5s")
	}
	return interval, err
}

func parseSize(text string) (int64, error) {
	size, err := lenient.Size(text)
	if err == nil && size == 0 {
		return 0, errors.New("nothing would fit; write a size above 0")
	}
	return size, err
}

// parseCount takes what fits an int on this machine. YAML allows 15_000.
func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if errors.Is(err, strconv.ErrRange) {
		return 0, errors.New("too large; write a smaller number")
	}
	if err != nil || count < 0 {
		return 0, errors.New("not a count; write a whole number from 0 up in plain digits, like 15000")
	}
	return count, nil
}

func prefixBits(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		bits, err := strconv.Atoi(strings.TrimPrefix(text, "/"))
		if err != nil || bits < 1 || bits > most {
			return 0, fmt.Errorf("not a prefix length; write a number from 1 to %d", most)
		}
		return bits, nil
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return true, nil
	case "false", "f", "no", "n", "off", "0", "":
		return false, nil
	}
	return false, errors.New("neither on nor off; write true or false")
}

// parseFileMode reads a number with no leading zero as decimal, as ntfy does,
// unless it is too large for that: then it is chmod's octal.
func parseFileMode(text string) (fs.FileMode, error) {
	for _, base := range []int{0, 8} {
		if mode, err := strconv.ParseUint(text, base, 9); err == nil {
			return fs.FileMode(mode), nil
		}
	}
	return 0, errors.New("not a file mode; write it in octal with a leading zero, like 0660")
}

func parseFilePath(text string) (string, error) {
	if strings.HasSuffix(text, "/") {
		return "", errors.New("a path that ends in / is a folder; add the file's name")
	}
	return parseFolder(text)
}

// inMemory matches SQLite's names for a database with no file, which ntfy passes on.
var inMemory = regexp.MustCompile(`^(file:)?:memory:(\?|$)|^file:.*[?&]mode=memory(&|$)`)

func parseCacheFile(text string) (string, error) {
	if inMemory.MatchString(text) {
		return "", nil
	}
	return parseFilePath(text)
}

// parseDatabaseFile is for a database whose absence turns something off, such as access control.
func parseDatabaseFile(text string) (string, error) {
	if inMemory.MatchString(text) {
		return "", errors.New("only cache-file can be in memory; give a file's path")
	}
	return parseFilePath(text)
}

func parseFolder(text string) (string, error) {
	switch {
	case isS3(text):
		return "", errors.New("only attachments can go to S3; give a local path")
	case strings.HasPrefix(text, "~/"):
		return "", errors.New("only a shell expands ~; write the full path")
	}
	return text, nil
}

// parseListenAddress returns "" for "-". It refuses a bare port, which leaves
// open whether the whole network may connect.
func parseListenAddress(text string) (string, error) {
	if text == "-" {
		return "", nil
	}
	if port, err := strconv.ParseUint(text, 10, 16); err == nil {
		return "", fmt.Errorf(`a port alone is not an address; write "127.0.0.1:%d" for this machine only, or ":%[1]d" for every network`, port)
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil || !isListenHost(host) || !isPort(port) {
		return "", errors.New(`not an address; write a host and a port up to 65535, like "127.0.0.1:2586", "[::1]:2586" or ":2586"`)
	}
	return text, nil
}

func isListenHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "" || isHostName(host)
}

func isPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil || port == "http" || port == "https"
}

var headerName = regexp.MustCompile(`^[\w-]+$`)

func parseHeaderName(text string) (string, error) {
	if !headerName.MatchString(text) {
		return "", errors.New("not a header's name; write the name alone, like X-Forwarded-For")
	}
	return text, nil
}

func verbatim(text string) (string, error) { return text, nil }

func parseMailAddress(text string) (string, error) {
	if _, err := mail.ParseAddress(text); err != nil {
		return "", errors.New("not a mail address; write one like push@example.org")
	}
	return text, nil
}

func parseUserName(text string) (string, error) { return text, acl.CheckUserName(text) }

// parseLogOverride takes a no-break space around the arrow for a space, and not for a part of the value.
func parseLogOverride(text string) (logging.Override, error) {
	return logging.ParseOverride(lenient.Plain(text))
}

func parseIsJSON(text string) (bool, error) {
	if format := strings.ToLower(text); format == "text" || format == "json" {
		return format == "json", nil
	}
	return false, errors.New("the choices are text and json")
}
