package files

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/upload"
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
