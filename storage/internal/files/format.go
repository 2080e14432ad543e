package files

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// An attachment's file is the magic, the length of a sealed fileRecord in four
// bytes, that record, and the chunks. Its name and its content's key both come
// from its ID, which is stored only inside its message.
const (
	fileMagic     = "tacetF1\n"
	filePrefix    = len(fileMagic) + 4
	fileSuffix    = ".sealed"
	maxFileRecord = 1 << 20
)

// A fileRecord is sealed under the master key alone, for expiry and quotas.
type fileRecord struct {
	Name    string    `json:"name"`
	Type    string    `json:"type"`
	Expires int64     `json:"expires"`
	User    string    `json:"user,omitempty"`
	UserID  string    `json:"user_id,omitempty"`
	Topic   topic.Tag `json:"topic"`
}

// fileKey returns the name and the key of an attachment. The space keeps them
// apart from any topic's.
func fileKey(k seal.Key, id upload.ID) (name string, s seal.Sealer) {
	key := k.Topic(topic.Name("file " + id))
	return hex.EncodeToString(key.Tag[:]) + fileSuffix, key.Sealer()
}

func fileHeader(k seal.Key, name string, record fileRecord) []byte {
	sealed := k.Records.Seal(must.Get(json.Marshal(record)), []byte(name))
	return append(binary.BigEndian.AppendUint32([]byte(fileMagic), uint32(len(sealed))), sealed...)
}

// readFile returns a file's record, and where its chunks are.
func readFile(k seal.Key, f *io.SectionReader, name string) (record fileRecord, chunks *io.SectionReader, _ error) {
	read := func(size int64) ([]byte, error) {
		data := make([]byte, size)
		_, err := io.ReadFull(f, data)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = seal.ErrDamaged
		}
		return data, err
	}
	prefix, err := read(int64(filePrefix))
	length := int64(binary.BigEndian.Uint32(prefix[len(fileMagic):]))
	if err != nil || !bytes.HasPrefix(prefix, []byte(fileMagic)) || length > maxFileRecord {
		return record, nil, cmp.Or(err, seal.ErrDamaged)
	}
	sealed, err := read(length)
	if err != nil {
		return record, nil, err
	}
	if plain, err := k.Records.Open(sealed, []byte(name)); err != nil || json.Unmarshal(plain, &record) != nil {
		return record, nil, seal.ErrDamaged
	}
	start := int64(filePrefix) + length
	return record, io.NewSectionReader(f, start, f.Size()-start), nil
}

func (r fileRecord) info(chunks *io.SectionReader) upload.Info {
	return upload.Info{
		Name: r.Name, Type: r.Type, Size: plainSize(chunks.Size()), Expires: time.Unix(r.Expires, 0), Payer: acl.Payer{User: r.User, UserID: r.UserID},
	}
}
