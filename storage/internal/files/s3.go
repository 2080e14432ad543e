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
	bucketTimeout  = 12 * time.Second // with no progress, retries included
	bucketJobLimit = 10 * time.Minute // for an upload, or a listing
	maxSinglePut   = 5 << 30
)

// A bucket is a blobStore in S3.
type bucket struct {
	client *minio.Client
	name   string
	prefix string // empty, or ends in a slash

	patience time.Duration // bucketTimeout, except in tests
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
			DialContext: (&net.Dialer{Timeout: bucketTimeout}).DialContext, TLSHandshakeTimeout: bucketTimeout,
			MaxIdleConnsPerHost: scanners, IdleConnTimeout: time.Minute, DisableCompression: true,
		},
	})
	if err != nil {
		return bucket{}, err
	}
	client.SetS3EnableDualstack(strings.Contains(b.Host, ".dualstack.")) // or minio would call another of Amazon's hosts
	return bucket{client, b.Name, strings.TrimPrefix(b.Prefix+"/", "/"), bucketTimeout}, nil
}

func (b bucket) list() (names []string, _ error) {
	dog := b.watch()
	defer dog.end()
	ctx, cancel := context.WithTimeout(dog.ctx, bucketJobLimit)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, dog.explain(object.Err)
		}
		dog.noteProgress()
		names = append(names, strings.TrimPrefix(object.Key, b.prefix))
	}
	return names, dog.explain(ctx.Err())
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
	dog := b.watch()
	defer dog.end()
	ctx, cancel := context.WithTimeout(dog.forUpload(), bucketJobLimit)
	defer cancel()
	// The parts of an upload that a crash cut short would be in no listing, and never expire.
	options := minio.PutObjectOptions{DisableMultipart: size <= maxSinglePut, Progress: dog}
	if _, err := b.client.PutObject(ctx, b.name, b.prefix+name, io.NewSectionReader(spool, 0, size), size, options); err != nil {
		return rules.Unavailable("attachment-cache-dir", dog.explain(err))
	}
	return nil
}

func (b bucket) open(name string) (blob, error) {
	o := &object{bucket: b, key: b.prefix + name}
	info, err := o.request(0)
	if err == nil && info.Size < 0 {
		info.Size, err = o.measure()
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return blob{}, fs.ErrNotExist
	} else if err != nil {
		return blob{}, rules.Unavailable("attachment-cache-dir", err)
	}
	return blob{io.NewSectionReader(o, 0, info.Size), o, info.LastModified}, nil
}

func (b bucket) remove(name string) error {
	dog := b.watch()
	defer dog.end()
	return dog.explain(b.client.RemoveObject(dog.ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
}

// An object is read with one request for as long as it is read in order.
type object struct {
	bucket
	key string

	body   io.ReadCloser // nil between requests
	offset int64
	dog    *watchdog // runs only during a call: a slow client is no stall of S3
}

func (o *object) request(offset int64) (info minio.ObjectInfo, err error) {
	_ = o.Close()
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	dog := o.watch()
	body, info, _, err := minio.Core{Client: o.client}.GetObject(dog.ctx, o.name, o.key, options)
	if err != nil {
		dog.end()
		return info, dog.explain(err)
	}
	dog.timer.Stop()
	o.body, o.offset, o.dog = body, offset, dog
	return info, nil
}

// Read goes on with the request that is open.
func (o *object) Read(p []byte) (int, error) {
	o.dog.noteProgress()
	defer o.dog.timer.Stop()
	n, err := o.body.Read(p)
	o.offset += int64(n)
	return n, o.dog.explain(err)
}

// measure reads an answer to its end. A proxy before S3 may leave out Content-Length,
// and a sealed file cannot be opened without its size.
func (o *object) measure() (int64, error) {
	defer o.Close()
	return io.Copy(io.Discard, o)
}

// ReadAt is for an io.SectionReader, which keeps reads within the object.
func (o *object) ReadAt(p []byte, offset int64) (n int, err error) {
	if o.body == nil || o.offset != offset {
		_, err = o.request(offset)
	}
	if err == nil {
		n, err = io.ReadFull(o, p)
	}
	if err == nil {
		return n, nil
	}
	_ = o.Close()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // which would pass for damage
		err = errors.New("the answer of S3 ends early")
	}
	return n, rules.Unavailable("attachment-cache-dir", err)
}

func (o *object) Close() error {
	if o.body == nil {
		return nil
	}
	defer o.dog.end()
	body := o.body
	o.body = nil
	return body.Close()
}
