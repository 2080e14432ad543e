package files

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

var roomy = acl.AttachmentQuota{FileSize: 1 << 20, TotalSize: 1 << 20}

func openAttachments(t *testing.T, dir string, key seal.Key, limit int64) *Attachments {
	t.Helper()
	a, err := OpenAttachments(dir, key, limit, slog.New(slog.DiscardHandler))
	must.Succeed(t, err)
	return a
}

func uploadBy(user string) upload.Info {
	return upload.Info{Name: "secret.txt", Expires: time.Now().Add(time.Hour), Payer: acl.Payer{User: user}}
}

func TestAttachmentsReadBackFromAnywhere(t *testing.T) {
	for _, size := range []int{0, 1, chunkSize - 1, chunkSize, chunkSize + 1, 2 * chunkSize} {
		dir, key, content := t.TempDir(), seal.NewKey(), make([]byte, size)
		rand.Read(content)
		_, err := openAttachments(t, dir, key, 1<<20).Save("id", "a", uploadBy("ann"), bytes.NewReader(content), roomy)
		must.Succeed(t, err)

		a := openAttachments(t, dir, key, 1<<20)
		file, info, err := a.Open("id")
		must.Succeed(t, err)
		must.Succeed(t, errors.Join(iotest.TestReader(file, content), file.Close()))
		if info.Size != int64(size) || info.Name != "secret.txt" || a.Used(acl.Payer{User: "ann"}) != int64(size) {
			t.Errorf("%d bytes came back as %+v", size, info)
		}
	}
}

func TestAttachmentThatWasCutShortIsNotServedAsWhole(t *testing.T) {
	dir, key := t.TempDir(), seal.NewKey()
	a := openAttachments(t, dir, key, 1<<20)
	_, err := a.Save("id", "a", uploadBy("ann"), bytes.NewReader(make([]byte, 2*chunkSize)), roomy)
	must.Succeed(t, err)
	name, _ := fileKey(key, "id")
	info, err := os.Stat(filepath.Join(dir, name))
	must.Succeed(t, err)
	must.Succeed(t, os.Truncate(filepath.Join(dir, name), info.Size()-sealedChunkSize))

	file, _, err := a.Open("id")
	must.Succeed(t, err)
	defer file.Close()
	if _, err := io.ReadAll(file); !errors.Is(err, seal.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestRefusedUploadLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	a := openAttachments(t, dir, seal.NewKey(), 25)
	quota := acl.AttachmentQuota{FileSize: 10, TotalSize: 15}
	text := func(n int) io.Reader { return strings.NewReader(strings.Repeat("x", n)) }
	for i, c := range []struct {
		user string
		body io.Reader
		want error
	}{
		{"ann", text(11), upload.ErrTooLarge},
		{"ann", io.MultiReader(text(5), iotest.ErrReader(io.ErrClosedPipe)), io.ErrClosedPipe},
		{"ann", text(10), nil},
		{"ann", text(6), upload.ErrNoRoom},
		{"bob", text(10), nil},
		{"eve", text(6), upload.ErrNoRoom},
	} {
		if _, err := a.Save(upload.ID(rand.Text()), "a", uploadBy(c.user), c.body, quota); !errors.Is(err, c.want) {
			t.Errorf("upload %d: got %v, want %v", i, err, c.want)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 2 || a.Size() != 20 {
		t.Errorf("%d files and %d bytes remain", len(files), a.Size())
	}
}

func TestOnlyOwnAttachmentsAreRemoved(t *testing.T) {
	dir, key := t.TempDir(), seal.NewKey()
	must.Succeed(t, os.WriteFile(filepath.Join(dir, "AbCdEfGhIjKl"), []byte("another program's"), 0o600))
	a := openAttachments(t, dir, key, 100)
	_, erased := a.Save("erased", "a", uploadBy("ann"), strings.NewReader("1"), roomy)
	_, expiring := a.Save("expiring", "b", uploadBy("ann"), strings.NewReader("2"), roomy)
	must.Succeed(t, errors.Join(erased, expiring))
	remain := func(want int) {
		t.Helper()
		if files, _ := os.ReadDir(dir); len(files) != want {
			t.Errorf("%d files remain, want %d", len(files), want)
		}
	}

	must.Succeed(t, openAttachments(t, dir, seal.NewKey(), 100).Expire(time.Now().Add(2*time.Hour)))
	remain(3)
	a = openAttachments(t, dir, key, 100)
	must.Succeed(t, a.Erase("a"))
	remain(2)
	must.Succeed(t, a.Expire(time.Now().Add(30*strayAge)))
	remain(1)
	if _, _, err := a.Open("expiring"); !errors.Is(err, upload.ErrNotFound) || a.Size() != 0 {
		t.Errorf("got %v, with %d bytes in use", err, a.Size())
	}
}

func TestNodesShareAFolderOfAttachments(t *testing.T) {
	dir, key := t.TempDir(), seal.NewKey()
	here, there := openAttachments(t, dir, key, 1<<20), openAttachments(t, dir, key, 1<<20)
	for _, id := range []upload.ID{"kept", "erased"} {
		_, err := here.Save(id, topic.Name(id), uploadBy("ann"), strings.NewReader("12345"), roomy)
		must.Succeed(t, err)
	}
	must.Succeed(t, errors.Join(there.Erase("erased"), here.Expire(time.Now())))
	if _, _, err := here.Open("erased"); !errors.Is(err, upload.ErrNotFound) || here.Size() != 5 || there.Used(acl.Payer{User: "ann"}) != 5 {
		t.Errorf("opening gave %v; the nodes count %d and %d bytes", err, here.Size(), there.Size())
	}
}
