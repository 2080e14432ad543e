package main

import (
	"io"
	"net"
	"os"
	"time"
)

// notify tells systemd, if it asked to be told, that the server is ready or stopping.
func (d *daemon) notify(state string) {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return
	}
	conn, err := net.Dial("unixgram", socket)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		_, err = io.WriteString(conn, state)
	}
	if err != nil {
		d.log.Warn("The service manager could not be notified", "error", err)
	}
}
