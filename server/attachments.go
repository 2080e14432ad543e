package server

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/gabriel-vasile/mimetype"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/site"
)

const (
	transferStep = 64 << 10 // each has the time of a whole request
	sniffSize    = 3072
)

var (
	errNoAttachments      = api.Error{Code: 40014, Text: "invalid request: the body is too long for a message or is not UTF-8, and attachments are off"}
	errAttachmentExpiry   = api.Error{Code: 40015, Text: "invalid request: the attachment would expire before the message is due"}
	errAttachmentTooLarge = api.Error{Code: 41301, Text: "the attachment is too large"}
)

// saveUpload stores the body as the message's attachment, which expires no later than
// the message. The file's ID is not the message's, which an upstream relay gets to see.
func (pr *publishRequest) saveUpload(body *bufio.Reader) error {
	s := pr.server
	if s.uploads == nil {
		return errNoAttachments
	}
	quota := s.budgets.Quota(pr.from.Visitor.User()).Attachments
	info := upload.Info{Expires: uploadExpiry(quota, pr.due, pr.ttl), Payer: pr.from.Visitor.Payer()}
	if pr.due.After(info.Expires) {
		return errAttachmentExpiry
	}
	if pr.from.ContentLength > quota.FileSize {
		return errAttachmentTooLarge.Because(upload.ErrTooLarge)
	}
	start, _ := body.Peek(min(sniffSize, body.Size()))
	var extension string
	info.Type, extension = sniff(start, pr.filename)
	info.Name = cmp.Or(pr.filename, "attachment"+extension)

	id := upload.ID(rand.Text())
	metered := &meter{source: body, from: pr.from, budgets: s.budgets, payer: info.Payer, bandwidth: quota.Bandwidth}
	size, err := s.uploads.Save(id, pr.topic, info, metered, quota)
	if _, spent := errors.AsType[*acl.LimitError](err); spent || errors.Is(err, upload.ErrTooLarge) || errors.Is(err, upload.ErrNoRoom) {
		return errAttachmentTooLarge.Because(err)
	} else if err != nil {
		return err
	}
	pr.upload = id
	pr.content.Attachment = s.describeUpload(id, extension, info, size)
	return nil
}

// removeUnpublished removes the upload, if any, of a message that was refused with err.
// After a failed commit the message may still arrive, and needs its file.
func (s *Server) removeUnpublished(id upload.ID, err error) {
	if id != "" && err != nil && api.Public(err) != api.ErrUnavailable {
		_ = s.uploads.Remove(id) // or else it expires
	}
}

// uploadExpiry is when a file ends whose message is due at a time, or at once, and is then kept for a while.
func uploadExpiry(quota acl.AttachmentQuota, due time.Time, ttl time.Duration) time.Time {
	now := time.Now()
	expires := now.Add(quota.Expiry)
	if gone := cmp.Or(due, now).Add(ttl); ttl > 0 && gone.Before(expires) {
		return gone
	}
	return expires
}

func (s *Server) describeUpload(id upload.ID, extension string, info upload.Info, size int64) *broker.Attachment {
	return &broker.Attachment{
		Name: info.Name, Type: info.Type, Size: size, Expires: info.Expires.Unix(),
		URL: s.config.BaseURL.String() + "/file/" + string(id) + extension,
	}
}

func sniff(start []byte, name string) (mediaType, extension string) {
	if strings.HasSuffix(strings.ToLower(name), ".apk") { // it looks like any other ZIP file
		return "application/vnd.android.package-archive", ".apk"
	}
	detected := mimetype.Detect(start)
	return detected.String(), cmp.Or(detected.Extension(), ".bin")
}

// download needs no login: the ID is the permission.
func (s *Server) download(r *api.Request) error {
	if err := s.budgets.Request(r.Visitor); err != nil {
		return err
	}
	if s.uploads == nil {
		return api.ErrNotFound
	}
	id, _, _ := strings.Cut(r.Name, ".")
	file, info, err := s.uploads.Open(upload.ID(id))
	if errors.Is(err, upload.ErrNotFound) {
		return api.ErrNotFound
	} else if err != nil {
		return err
	}
	defer file.Close()

	// The uploader pays, and a download that cannot be finished is not begun.
	quota := s.budgets.Quota(s.access.Snapshot().UserOf(info.Payer)).Attachments
	needed := info.Size
	if r.Header.Get("Range") != "" {
		needed = 1
	}
	if r.Method == http.MethodGet {
		if err := s.budgets.CanTransfer(info.Payer, needed, quota.Bandwidth); err != nil {
			return err
		}
	}
	header := r.Writer.Header()
	header.Set("Content-Type", harmless(info.Type))
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": info.Name}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Etag", `"1"`) // a file never changes, so a download can always resume
	http.ServeContent(r.Writer, r.Request, "", time.Time{}, struct {
		io.Reader
		io.Seeker
	}{&meter{source: file, from: r, budgets: s.budgets, payer: info.Payer, bandwidth: quota.Bandwidth}, file})
	return nil
}

// harmless turns every type that a browser would run or render into text.
func harmless(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	for _, active := range []string{"html", "/xml", "+xml", "script"} {
		if strings.HasSuffix(bare, active) {
			return "text/plain; charset=utf-8"
		}
	}
	return cmp.Or(mediaType, "application/octet-stream")
}

// A meter charges for what is read, and gives the connection more time as it goes.
type meter struct {
	source    io.Reader
	budgets   *acl.Budgets
	payer     acl.Payer
	bandwidth int64
	from      *api.Request
	untimed   int
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.untimed += n
	if m.untimed >= transferStep {
		m.untimed = 0
		site.NoteProgress(m.from.Writer, m.from.Request)
	}
	if refusal := m.budgets.Transfer(m.payer, int64(n), m.bandwidth); refusal != nil {
		return 0, refusal
	}
	return n, err
}
