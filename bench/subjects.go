//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A subject is a program with ntfy's command line, and its own settings.
type subject struct {
	name, program string
	env           []string
}

// ntfyTuning is as fast as ntfy gets. It loses the last second in a crash.
var ntfyTuning = []string{
	"NTFY_CACHE_STARTUP_QUERIES=pragma journal_mode = WAL; pragma synchronous = normal; pragma temp_store = memory; pragma busy_timeout = 15000;",
	"NTFY_AUTH_STARTUP_QUERIES=pragma journal_mode = WAL; pragma synchronous = normal; pragma busy_timeout = 15000;",
	"NTFY_BATCH_SIZE=25",
	"NTFY_CACHE_BATCH_TIMEOUT=1s",
}

// withAccounts are the subjects that check logins and store messages.
var withAccounts = []string{"tacet", "tuned", "shipped"}

func chooseSubjects(ctx context.Context, names []string, folder string) (subjects []subject, err error) {
	for _, name := range names {
		s := subject{name: name}
		switch name {
		case "tacet":
			s.program, err = buildTacet(ctx, folder)
		case "tuned":
			s.env = ntfyTuning
			fallthrough
		case "shipped":
			if s.program, err = exec.LookPath(*ntfyBinary); err != nil {
				err = fmt.Errorf("%w; install ntfy 2.21 and name it with -ntfy, or use -servers tacet,floor", err)
			}
		case "floor":
			s.env = []string{relayVariable + "=1"}
			s.program, err = os.Executable()
		default:
			err = fmt.Errorf("there is no server %q; there are: tacet, tuned, shipped, floor", name)
		}
		if err == nil {
			s.program, err = filepath.Abs(s.program)
		}
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

func buildTacet(ctx context.Context, folder string) (string, error) {
	if *tacetBinary != "" {
		return exec.LookPath(*tacetBinary)
	}
	fmt.Fprintln(os.Stderr, "building tacet")
	program := filepath.Join(folder, "tacet")
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/tacet-push/tacet/cmd/tacet")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return program, build.Run()
}
