package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const (
	bucketTimeout  = 15 * time.Second // for an answer, or for the next piece of one
	bucketJobLimit = 10 * time.Minute // for an upload, or a listing
	maxSinglePut   = 5 << 30
)

// A bucket is a blobStore in S3.
type bucket struct {
	client *minio.Client
	name   string
	prefix string // empty, or ends in a slash
}

// OpenBucket is OpenAttachments for S3. The bucket must exist.
func OpenBucket(b upload.Bucket, key seal.Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	blobs, err := newBucket(b)
	if err != nil {
		return nil, fmt.Errorf("attachment-cache-dir: %w", err)
	}
	return openBlobs(blobs, key, sizeLimit, log)
}

func newBucket(b upload.Bucket) (bucket, error) {
	lookup := minio.BucketLookupAuto
	if b.PathStyle {
		lookup = minio.BucketLookupPath
	}
	client, err := minio.New(b.Host, &minio.Options{
		Creds: credentials.NewStaticV4(b.AccessKey, b.SecretKey, ""), Secure: b.Secure, Region: b.Region, BucketLookup: lookup, MaxRetries: 3,
		Transport: &http.Transport{ // with no proxy from the environment
			DialContext:         (&net.Dialer{Timeout: bucketTimeout}).DialContext,
			TLSHandshakeTimeout: bucketTimeout, ResponseHeaderTimeout: bucketTimeout,
			MaxIdleConnsPerHost: scanners, IdleConnTimeout: time.Minute, DisableCompression: true,
		},
	})
	if err != nil {
		return bucket{}, err
	}
	client.SetS3EnableDualstack(strings.Contains(b.Host, ".dualstack.")) // or minio would call another of Amazon's hosts
	return bucket{client, b.Name, strings.TrimPrefix(b.Prefix+"/", "/")}, nil
}

func (b bucket) list() (names []string, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), bucketJobLimit)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, object.Err
		}
		names = append(names, strings.TrimPrefix(object.Key, b.prefix))
	}
	return names, ctx.Err()
}

// write gathers the sealed file on disk first. To send one of unknown size, each
// upload would hold 5 MiB of memory for as long as its client cared to take.
func (b bucket) write(name string, content func(io.Writer) error) error {
	spool, err := os.CreateTemp("", "tacet-upload-")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err := errors.Join(os.Remove(spool.Name()), content(spool)); err != nil {
		return err
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), bucketJobLimit)
	defer cancel()
	// The parts of an upload that a crash cut short would be in no listing, and never expire.
	options := minio.PutObjectOptions{DisableMultipart: size <= maxSinglePut}
	if _, err := b.client.PutObject(ctx, b.name, b.prefix+name, io.NewSectionReader(spool, 0, size), size, options); err != nil {
		return rules.Unavailable("attachment-cache-dir", err)
	}
	return nil
}

func (b bucket) open(name string) (blob, error) {
	o := &object{bucket: b, key: b.prefix + name}
	info, err := o.request(0)
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return blob{}, fs.ErrNotExist
	} else if err != nil {
		return blob{}, rules.Unavailable("attachment-cache-dir", err)
	}
	return blob{io.NewSectionReader(o, 0, info.Size), o, info.LastModified}, nil
}

func (b bucket) remove(name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), bucketTimeout)
	defer cancel()
	return b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{})
}

// An object is read with one request for as long as it is read in order.
type object struct {
	bucket
	key string

	body   io.ReadCloser // nil between requests
	offset int64
	cancel context.CancelFunc
}

func (o *object) request(offset int64) (info minio.ObjectInfo, err error) {
	_ = o.Close()
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	ctx, cancel := context.WithCancel(context.Background())
	body, info, _, err := minio.Core{Client: o.client}.GetObject(ctx, o.name, o.key, options)
	if err != nil {
		cancel()
		return info, err
	}
	o.body, o.offset, o.cancel = body, offset, cancel
	return info, nil
}

// ReadAt is for an io.SectionReader, which keeps reads within the object.
func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	if o.body == nil || o.offset != offset {
		if _, err := o.request(offset); err != nil {
			return 0, err
		}
	}
	defer time.AfterFunc(bucketTimeout, o.cancel).Stop()
	n, err := io.ReadFull(o.body, p)
	o.offset += int64(n)
	if err != nil {
		_ = o.Close()
		return n, fmt.Errorf("reading from S3: %s", err.Error()) // never an EOF, which would pass for damage
	}
	return n, nil
}

func (o *object) Close() error {
	if o.body == nil {
		return nil
	}
	defer o.cancel()
	body := o.body
	o.body = nil
	return body.Close()
}
