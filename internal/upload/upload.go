// Package upload is what the server and the store share about attachments.
package upload

import (
	"errors"
	"io"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// Why a store refuses.
var (
	ErrTooLarge = errors.New("the file is larger than one upload may be")
	ErrNoRoom   = errors.New("there is no room left for it")
	ErrNotFound = errors.New("no such attachment")
)

// An ID is all it takes to download a file.
type ID string

// Info describes a file.
type Info struct {
	Name, Type string
	Size       int64 // set by the store
	Expires    time.Time
	Payer      acl.Payer
}

// A Store keeps files until they expire.
type Store interface {
	// Save returns the file's size once it is durable. It keeps nothing of a file
	// that does not fit the quota, or whose body fails.
	Save(id ID, name topic.Name, info Info, body io.Reader, quota acl.AttachmentQuota) (int64, error)
	Open(ID) (io.ReadSeekCloser, Info, error)
	Remove(ID) error
	// Erase removes all the files of some topics.
	Erase(...topic.Name) error
	// Used returns the size of a payer's files.
	Used(acl.Payer) int64
}

// A Bucket says where in S3 the files go.
type Bucket struct {
	Name, Prefix         string // the prefix has no slash at either end
	Host, Region         string
	Secure, PathStyle    bool
	AccessKey, SecretKey string
}
