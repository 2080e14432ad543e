package files

import (
	"bufio"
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
	if plain, err := k.AnyRecords.Open(sealed, []byte(name)); err != nil || json.Unmarshal(plain, &record) != nil {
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

// A file's content is sealed in chunks, so that it is never whole in memory and
// can be read from anywhere. Each chunk is bound to its number, and the last to
// being last: none can be moved, and the file cannot be cut short.
const (
	chunkSize       = 64 << 10
	sealedChunkSize = chunkSize + seal.Overhead
)

func chunkContext(n int64, last bool) []byte {
	if last {
		n = ^n
	}
	return binary.BigEndian.AppendUint64(nil, uint64(n))
}

// writeChunks seals all of body. It asks admit before it writes each chunk.
func writeChunks(w io.Writer, s seal.Sealer, body io.Reader, admit func(size int64) error) error {
	source := bufio.NewReaderSize(body, chunkSize+1)
	for n, last := int64(0), false; !last; n++ {
		chunk, err := source.Peek(chunkSize + 1)
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return err
		}
		chunk = chunk[:min(len(chunk), chunkSize)]
		if err := admit(int64(len(chunk))); err != nil {
			return err
		}
		if _, err := w.Write(s.Seal(chunk, chunkContext(n, last))); err != nil {
			return err
		}
		_, _ = source.Discard(len(chunk)) // they are buffered
	}
	return nil
}

// plainSize returns the size of the content that takes this many sealed bytes.
func plainSize(sealed int64) int64 {
	return max(0, sealed-(sealed+sealedChunkSize-1)/sealedChunkSize*seal.Overhead)
}

// A chunkReader reads sealed content, for one goroutine.
type chunkReader struct {
	sealed *io.SectionReader
	sealer seal.Sealer

	number int64
	plain  []byte // of that chunk; nil before the first read
}

// ReadAt is for an io.SectionReader, which keeps reads within the content.
func (r *chunkReader) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		if err := r.load((offset + int64(n)) / chunkSize); err != nil {
			return n, err
		}
		n += copy(p[n:], r.plain[(offset+int64(n))%chunkSize:])
	}
	return n, nil
}

func (r *chunkReader) load(number int64) (err error) {
	if r.plain != nil && r.number == number {
		return nil
	}
	left := r.sealed.Size() - number*sealedChunkSize
	sealed := make([]byte, min(left, sealedChunkSize))
	if _, err := r.sealed.ReadAt(sealed, number*sealedChunkSize); err != nil {
		return err
	}
	r.number = number
	r.plain, err = r.sealer.Open(sealed, chunkContext(number, left <= sealedChunkSize))
	return err
}
