package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// Publish streams a body to a topic, and returns the message as the server's JSON.
// The parameters, such as title, may hold any text. It tries only once,
// since a message whose answer was lost may have been delivered.
func (c *Client) Publish(ctx context.Context, to Target, parameters map[string]string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url.String(), body)
	if err != nil {
		return nil, err
	}
	for name, value := range parameters {
		if value != "" {
			request.Header.Set("X-"+name, mime.BEncoding.Encode("UTF-8", lenient.Text(value)))
		}
	}
	if file, ok := body.(*os.File); ok {
		request.ContentLength = remaining(file) // so that one too large is refused at once
	}
	response, err := c.send(to, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxEventSize))
	if err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", to, err)
	}
	if !json.Valid(reply) {
		return nil, fmt.Errorf("%s: %w", to, errNotBroker)
	}
	return bytes.TrimSpace(reply), nil
}

// remaining returns how much of a file is left to read, or 0 if that is unknown.
func remaining(file *os.File) int64 {
	info, statErr := file.Stat()
	offset, seekErr := file.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || !info.Mode().IsRegular() {
		return 0
	}
	return max(info.Size()-offset, 0)
}
