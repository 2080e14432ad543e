package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func bucketAt(t *testing.T, host, region string) bucket {
	b, err := newBucket(upload.Bucket{Name: "files", Host: host, Region: region, PathStyle: true, AccessKey: "key", SecretKey: "secret"})
	must.Succeed(t, err)
	return b
}

func TestABucketIsAtTheHostThatWasNamed(t *testing.T) {
	for _, host := range []string{"s3.eu-west-1.amazonaws.com", "s3.dualstack.eu-west-1.amazonaws.com", "s3.example.org"} {
		b := bucketAt(t, host, "eu-west-1")
		address, err := b.client.PresignedGetObject(t.Context(), b.name, "file", time.Minute, nil) // which sends nothing
		if must.Succeed(t, err); address.Host != host {
			t.Errorf("%s became %s", host, address.Host)
		}
	}
}

func TestALargeUploadLeavesNoPartsAndItsFailureMayPass(t *testing.T) {
	requests := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Method + " " + r.URL.RequestURI()
		w.WriteHeader(http.StatusInsufficientStorage)
	}))
	defer server.Close()
	err := bucketAt(t, server.Listener.Addr().String(), "here").write("file", func(w io.Writer) error {
		_, err := w.Write(make([]byte, 16<<20+1))
		return err
	})
	if first := <-requests; first != "PUT /files/file" || !errors.Is(err, broker.ErrUnavailable) {
		t.Errorf("%s gave %v", first, err)
	}
}

// A smallS3 keeps objects in memory, and never sends Content-Length.
type smallS3 struct {
	objects sync.Map
	stalled atomic.Pointer[func(http.ResponseWriter, *http.Request) bool] // begins the answers that then stall
}

func (s *smallS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	if begin := s.stalled.Load(); begin != nil && (*begin)(w, r) {
		<-r.Context().Done()
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/files/")
	if r.Method == http.MethodPut { // in signed chunks, which look like those of HTTP
		content, _ := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body)))
		s.objects.Store(name, content)
		return
	}
	_ = http.NewResponseController(w).Flush()
	if content, ok := s.objects.Load(name); ok {
		_, _ = w.Write(content.([]byte))
		return
	}
	fmt.Fprint(w, "<ListBucketResult>")
	for name := range s.objects.Range {
		fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", name)
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

// startSmallS3 returns attachments in it, of which "first" holds "content".
func startSmallS3(t *testing.T) (*smallS3, *Attachments) {
	s3 := new(smallS3)
	server := httptest.NewServer(s3)
	t.Cleanup(server.Close)
	a := must.Get(openBlobs(bucketAt(t, server.Listener.Addr().String(), "here"), seal.NewKey(), 1<<20, slog.New(slog.DiscardHandler)))
	must.Get(a.Save("first", "news", upload.Info{Expires: time.Now().Add(time.Hour)}, strings.NewReader("content"), roomy))
	return s3, a
}

func TestAnObjectWithNoLengthIsReadWhole(t *testing.T) {
	t.Parallel()
	_, a := startSmallS3(t)
	file, info, err := a.Open("first")
	must.Succeed(t, err)
	defer file.Close()
	if got := string(must.Get(io.ReadAll(file))); got != "content" || info.Size != 7 {
		t.Errorf("got %q of %d bytes", got, info.Size)
	}
}

func TestEveryCallEndsWhenS3Stalls(t *testing.T) {
	t.Parallel()
	begin := func(status int) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Length", "999")
			w.WriteHeader(status)
			return http.NewResponseController(w).Flush() == nil
		}
	}
	for name, stall := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"before an answer": func(http.ResponseWriter, *http.Request) bool { return true },
		"in an error":      begin(http.StatusServiceUnavailable),
		"in an object": func(w http.ResponseWriter, r *http.Request) bool {
			return r.URL.RawQuery == "" && (r.Method != http.MethodGet || begin(http.StatusOK)(w, r))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s3, a := startSmallS3(t)
			impatient := a.blobs.(bucket)
			impatient.patience = 50 * time.Millisecond
			a.blobs = impatient
			s3.stalled.Store(&stall)

			_, _, openErr := a.Open("first")
			_, saveErr := a.Save("second", "news", upload.Info{}, strings.NewReader("x"), roomy)
			if !errors.Is(openErr, broker.ErrUnavailable) || !errors.Is(saveErr, broker.ErrUnavailable) {
				t.Errorf("a download gave %v, and an upload %v", openErr, saveErr)
			}
			_, startErr := openBlobs(impatient, a.key, 1<<20, slog.New(slog.DiscardHandler))
			if expireErr := a.Expire(time.Now().Add(2 * time.Hour)); !errors.Is(startErr, errStalled) || !errors.Is(expireErr, errStalled) {
				t.Errorf("a start gave %v, and expiry %v", startErr, expireErr)
			}
		})
	}
}
