package mail

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"
)

// A limitedConn is a connection that the connLimiter has accepted. It also changes
// the few commands and replies for which go-smtp has no setting.
type limitedConn struct {
	net.Conn
	input   *bufio.Reader
	ctx     context.Context
	release func()
	command []byte // what go-smtp has yet to read of the latest command
	line    []byte // the start of a reply

	inMail     atomic.Bool // a mail is being read, whose lines may be longer than a command
	chunked    bool        // BDAT was used, after which a line may be a command or a mail's text
	lineLength int         // bytes read since the last end of a line
}

func (c *limitedConn) Read(p []byte) (int, error) {
	// In this order, so that the new deadline cannot undo the one that ctx sets.
	if err := c.SetReadDeadline(time.Now().Add(idleTimeout)); err != nil {
		return 0, err
	}
	if c.ctx.Err() != nil {
		return 0, os.ErrDeadlineExceeded
	}
	if c.lineLength > maxCommand && !c.inMail.Load() {
		return 0, smtp.ErrTooLongLine
	}
	n, err := c.readInput(p)
	c.lineLength += n
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		c.lineLength = n - end - 1
	}
	return n, err
}

// readInput reads commands a line at a time, and all else as it comes.
func (c *limitedConn) readInput(p []byte) (int, error) {
	if len(c.command) == 0 {
		if c.inMail.Load() || c.chunked || c.lineLength > 0 {
			return c.input.Read(p)
		}
		line, err := c.input.ReadSlice('\n')
		switch {
		case err == nil:
			line = withoutSender(line)
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, err
		}
		c.command, c.chunked = line, chunkCommand.Match(line)
	}
	n := copy(p, c.command)
	c.command = c.command[n:]
	return n, nil
}

var (
	chunkCommand  = regexp.MustCompile(`(?i)^BDAT `)
	senderCommand = regexp.MustCompile(`(?i)^MAIL FROM:`)
	sizeParameter = regexp.MustCompile(`(?i) SIZE=\d+`)
)

// withoutSender empties the address in MAIL FROM. Nothing here uses it, and go-smtp
// refuses what cron and appliances put there, such as <root>.
func withoutSender(command []byte) []byte {
	if !senderCommand.Match(command) {
		return command
	}
	return slices.Concat([]byte("MAIL FROM:<>"), sizeParameter.Find(command), []byte("\r\n"))
}

// echoes matches the replies in which go-smtp repeats a client's name, a sender
// or a recipient. It has no setting for their words.
var echoes = regexp.MustCompile(`(?m)^(250-|250 2\.0\.0 )(?:Hello |[^<\n]*<).*\r$`)

// Write sends whole lines, without their echoes.
func (c *limitedConn) Write(p []byte) (int, error) {
	if c.line = append(c.line, p...); !bytes.HasSuffix(c.line, []byte("\n")) {
		return len(p), nil
	}
	_, err := c.Conn.Write(echoes.ReplaceAll(c.line, []byte("${1}OK\r")))
	c.line = nil
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *limitedConn) Close() error {
	c.release()
	return c.Conn.Close()
}
