package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/urfave/cli/v3"
)

// say prints one line of a command's output.
func say(cmd *cli.Command, format string, args ...any) {
	fmt.Fprintf(cmd.Root().Writer, format+"\n", args...)
}

// report prints a line if a command has succeeded, and otherwise returns its error.
func report(cmd *cli.Command, err error, format string, args ...any) error {
	if err == nil {
		say(cmd, format, args...)
	}
	return err
}

// printable keeps a text that came through the API from steering the terminal.
func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// progressOf reports a file's first and last rows, and once a second between them.
func progressOf(cmd *cli.Command) func(path string, done, total int64) {
	var last time.Time
	return func(path string, done, total int64) {
		if done == 1 || done == total || time.Since(last) >= time.Second {
			last = time.Now()
			fmt.Fprintf(cmd.Root().ErrWriter, "Reading %s: %d of %d\n", path, done, total)
		}
	}
}

// readInput returns all of standard input, and never a part of it.
func readInput(limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("standard input holds more than %s", showSize(limit))
	}
	return data, err
}

func showSize(bytes int64) string {
	text, size := fmt.Sprintf("%d bytes", bytes), float64(bytes)
	for _, prefix := range "KMGT" {
		size /= 1024
		if size >= 1 {
			text = fmt.Sprintf("%.1f %cB", size, prefix)
		}
	}
	return text
}
