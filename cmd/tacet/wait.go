package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"
)

// processPoll is how often to look for a process, since only its parent can wait for it.
const processPoll = 200 * time.Millisecond

// waitAsAsked does what --wait-cmd or --wait-pid asks, and returns a message about it.
// The words are ntfy's, because subscribers match on them.
func waitAsAsked(ctx context.Context, cmd *cli.Command, args []string) (string, error) {
	if cmd.Bool("wait-cmd") {
		return waitForCommand(ctx, args, logToggle(cmd, "trace"))
	}
	if pid := cmd.Int("wait-pid"); pid != 0 {
		return waitForProcess(ctx, pid)
	}
	return "", nil
}

func waitForCommand(ctx context.Context, args []string, showOutput bool) (string, error) {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	if showOutput {
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
	}
	start := time.Now()
	err := command.Run()
	took := time.Since(start).Round(time.Millisecond)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Sprintf("Command failed after %s (exit code %d): %s", took, exit.ExitCode(), showCommand(args)), nil
	}
	if err != nil {
		return "", fmt.Errorf("--wait-cmd: %w", err)
	}
	return fmt.Sprintf("Command succeeded after %s: %s", took, showCommand(args)), nil
}

var plainWord = regexp.MustCompile(`^[\w./:@-]+$`)

// showCommand writes a command for a person to read, not for a shell.
func showCommand(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		quote := when(!plainWord.MatchString(arg), `"`)
		words[i] = quote + arg + quote
	}
	return strings.Join(words, " ")
}

func waitForProcess(ctx context.Context, pid int) (string, error) {
	process, err := os.FindProcess(pid)
	if err != nil || !isRunning(process) {
		return "", fmt.Errorf("--wait-pid: process %d is not running", pid)
	}
	start := time.Now()
	for poll := time.Tick(processPoll); isRunning(process); {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-poll:
		}
	}
	return fmt.Sprintf("Process with PID %d exited after %s", pid, time.Since(start).Round(time.Millisecond)), nil
}

// isRunning also holds for another user's process, which may not be signalled.
func isRunning(process *os.Process) bool {
	err := process.Signal(syscall.Signal(0))
	return err == nil || errors.Is(err, os.ErrPermission)
}
