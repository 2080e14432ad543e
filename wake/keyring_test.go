package wake

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/komms"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func newFolder(t *testing.T) Folder {
	f := Folder{Dir: filepath.Join(t.TempDir(), "wake")}
	expectError(t, f.Prepare("wake.example.org"), "")
	return f
}

func TestRotationKeepsKeysWhileTheyAreNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFolder(t)
		rotate := func(want string, drop ...uint32) {
			t.Helper()
			expectError(t, f.Rotate(drop...), "")
			var ids []uint32
			for _, k := range must.Get(f.Keys()) {
				ids = append(ids, k.ID)
			}
			if fmt.Sprint(ids) != want {
				t.Fatalf("the keys are %v, want %s", ids, want)
			}
		}
		time.Sleep(10 * komms.LongestLife) // a key's own age does not count
		rotate("[1 2]")
		time.Sleep(komms.LongestLife - time.Second)
		rotate("[1 2 3]")
		time.Sleep(time.Second)
		rotate("[2 3 4]")
		rotate("[2 3 5]", 4)
		expectError(t, f.Rotate(4), "there is no key 4")
		for range 4 {
			expectError(t, f.Rotate(), "")
		}
		rotate("[2 3 5 6 7 8 9 10]")
		expectError(t, f.Rotate(), "all 8 keys")
		rotate("[3 5 6 7 8 9 10 11]", 2)
	})
}

func TestKeyringFileAsEditorsLeaveIt(t *testing.T) {
	f := newFolder(t)
	path := f.path(keyringName)
	clean, running, nonce := must.Get(os.ReadFile(path)), must.Get(f.Keyring(quiet)), make([]byte, 24)
	id, sealed, err := running.Seal(nonce, []byte("claims"), nil)
	expectError(t, err, "")
	for _, c := range []struct{ text, problem string }{
		{"\ufeff" + strings.ReplaceAll(strings.ToUpper(string(clean)), "\n", " \r\n\r\n"), ""},
		{strings.ReplaceAll(string(clean), "\n", "\r"), ""},
		{string(clean[:len(clean)-2]), "line 2 is not"},
		{string(clean) + string(clean), "line 4: each ID"},
		{"", "1 to 8 keys"},
	} {
		expectError(t, os.WriteFile(path, []byte(c.text), 0o600), "")
		_, err := f.Keyring(quiet)
		expectError(t, err, c.problem)
		_, err = running.Open(id, nonce, sealed, nil)
		expectError(t, err, "")
	}
	expectError(t, os.Chmod(path, 0o640), "")
	_, err = f.Keyring(quiet)
	expectError(t, err, "chmod 600")
}

func TestCredentialsComeFirstAndLostKeysAreNotReplaced(t *testing.T) {
	source := newFolder(t)
	expectError(t, os.Chmod(source.path(keyringName), 0o440), "")
	f := Folder{Dir: t.TempDir(), Credentials: source.Dir}
	expectError(t, f.Prepare("other.example.org"), "")
	if len(must.Get(os.ReadDir(f.Dir))) != 0 || len(must.Get(f.Keys())) != 1 || must.Get(f.Certificate()).Leaf.VerifyHostname("wake.example.org") != nil {
		t.Error("the credentials were not used")
	}
	expectError(t, f.Rotate(), "systemd credential")

	f.Credentials = ""
	expectError(t, os.WriteFile(f.path(revocationsName), nil, 0o600), "")
	expectError(t, f.Prepare("wake.example.org"), "")
	_, err := f.Certificate()
	expectError(t, err, "put it back")
}

func FuzzParseKeys(f *testing.F) {
	f.Add(keys{newKey(1), newKey(5)}.encode())
	f.Fuzz(func(t *testing.T, text []byte) {
		if ring, err := parseKeys(text); err == nil && !bytes.Equal(must.Get(parseKeys(ring.encode())).encode(), ring.encode()) {
			t.Errorf("%q changes when it is saved", text)
		}
	})
}
