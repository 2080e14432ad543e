package files

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/tacet-push/tacet/storage/internal/seal"
)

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
