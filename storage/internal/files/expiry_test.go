package files

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// A silentBlobs lets each removal time out, as a bucket that is cut off does.
type silentBlobs struct{ blobStore }

func (silentBlobs) remove(string) error {
	time.Sleep(bucketTimeout)
	return os.ErrDeadlineExceeded
}

func TestASilentBucketDoesNotHoldUpExpiry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := folder(t.TempDir())
		a, err := openBlobs(silentBlobs{dir}, seal.NewKey(), 1<<20, slog.New(slog.DiscardHandler))
		must.Succeed(t, err)
		for i := range 10 {
			_, err := a.Save(upload.ID(fmt.Sprint(i)), "a", uploadBy("ann"), strings.NewReader("x"), roomy)
			must.Succeed(t, err)
		}
		start := time.Now()
		later := start.Add(2 * time.Hour)
		if err := a.Expire(later); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) > time.Minute {
			t.Errorf("expiry gave %v after %s", err, time.Since(start))
		}
		a.blobs = dir
		if must.Succeed(t, a.Expire(later)); a.Size() != 0 {
			t.Errorf("%d bytes are left once it answers", a.Size())
		}
	})
}
