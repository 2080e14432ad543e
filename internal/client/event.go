package client

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
)

// maxEventSize holds the largest message that a server can allow, with every byte escaped.
const maxEventSize = 32 << 20

var errNotBroker = errors.New("the answer is not ntfy's JSON; check the URL")

// An Event is one line of a stream. Subscribers are given only those that are messages.
type Event struct {
	ID       string   `json:"id"`
	Kind     string   `json:"event"`
	Time     int64    `json:"time"`
	Expires  int64    `json:"expires"` // 0 if the server does not keep it
	Topic    string   `json:"topic"`
	Text     string   `json:"message"`
	Title    string   `json:"title"`
	Priority int      `json:"priority"`
	Tags     []string `json:"tags"`
	Raw      string   `json:"-"`
}

const (
	kindOpen    = "open"
	kindMessage = "message"
)

// readEvents hands over each event until the stream ends or handle fails.
func readEvents(stream io.Reader, handle func(*Event) error) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEventSize)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		event := &Event{Raw: string(line)}
		if json.Unmarshal(line, event) != nil || event.Kind == "" {
			return cmp.Or(lines.Err(), errNotBroker) // a broken connection leaves half a line
		}
		if err := handle(event); err != nil {
			return err
		}
	}
	return lines.Err()
}

// Environment returns the message as variables for a command. No variable can
// hold a NUL, so those are left out; the raw JSON has them, escaped.
func (e *Event) Environment() (variables []string) {
	set := func(value string, names ...string) {
		value = strings.ReplaceAll(value, "\x00", "")
		for _, name := range names {
			variables = append(variables, name+"="+value)
		}
	}
	set(e.ID, "NTFY_ID", "id")
	set(strconv.FormatInt(e.Time, 10), "NTFY_TIME", "time")
	set(e.Topic, "NTFY_TOPIC", "topic")
	set(e.Text, "NTFY_MESSAGE", "message", "m")
	set(e.Title, "NTFY_TITLE", "title", "t")
	set(strconv.Itoa(e.Priority), "NTFY_PRIORITY", "priority", "prio", "p")
	set(strings.Join(e.Tags, ","), "NTFY_TAGS", "tags", "tag", "ta")
	set(e.Raw, "NTFY_RAW", "raw")
	return variables
}
