package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/tacet-push/tacet/acl"
)

// newPassword takes a hash or a password from the environment, or asks for one.
func newPassword() (acl.PasswordHash, error) {
	if hash := variable("PASSWORD_HASH"); hash != "" {
		return acl.ParsePasswordHash(hash)
	}
	if password := variable("PASSWORD"); password != "" {
		return acl.HashPassword(password)
	}
	ask := passwordPrompt()
	password, err := ask("password: ")
	if errors.Is(err, io.EOF) {
		return "", errors.New("no password was given: type one, pipe it in, or set TACET_PASSWORD")
	} else if err != nil {
		return "", err
	}
	// A script may pipe the password in once or twice.
	if again, err := ask("confirm: "); !errors.Is(err, io.EOF) && again != password {
		return "", cmp.Or(err, errors.New("the passwords do not match"))
	}
	return acl.HashPassword(password)
}

// passwordPrompt returns a way to read one line, with no echo on a terminal.
func passwordPrompt() func(prompt string) (string, error) {
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		return func(prompt string) (string, error) {
			fmt.Fprint(os.Stderr, prompt)
			defer fmt.Fprintln(os.Stderr)
			password, err := term.ReadPassword(fd)
			return string(password), err
		}
	}
	lines := bufio.NewScanner(os.Stdin)
	return func(string) (string, error) {
		if !lines.Scan() {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimPrefix(lines.Text(), "\ufeff"), nil
	}
}
