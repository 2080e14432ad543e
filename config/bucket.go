package config

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/upload"
)

// parseAttachmentPlace takes a folder, or ntfy's form for S3.
func (d *draft) parseAttachmentPlace(text string) (dir string, err error) {
	if !isS3(text) {
		return parseFolder(text)
	}
	d.Attachments.Bucket, err = parseBucket(text)
	return "", err
}

func isS3(text string) bool { return strings.HasPrefix(strings.ToLower(text), "s3://") }

func parseBucket(text string) (*upload.Bucket, error) {
	const form = "write it like s3://KEY:SECRET@BUCKET/PREFIX?region=REGION&endpoint=URL, where the prefix and the endpoint may be left out"
	if login, rest, found := strings.Cut(text, "@"); found {
		text = escapeLogin(login) + "@" + rest
	}
	u, err := url.Parse(text)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, fmt.Errorf("%s; %w", form, errUnescaped)
	}
	query := u.Query()
	b := &upload.Bucket{Name: u.Host, Prefix: strings.Trim(u.Path, "/"), Region: query.Get("region"), AccessKey: u.User.Username()}
	b.SecretKey, _ = u.User.Password()
	if b.Name == "" || b.Region == "" || b.AccessKey == "" || b.SecretKey == "" {
		return nil, errors.New(form)
	}
	for name := range query {
		if name != "region" && name != "endpoint" && name != "disable_http2" { // which is never used
			return nil, errors.New("the only parameters are region, endpoint and disable_http2")
		}
	}
	b.Host, b.Secure = "s3."+b.Region+".amazonaws.com", true
	if query.Has("endpoint") {
		endpoint, err := origin.Parse(query.Get("endpoint"))
		if err != nil {
			return nil, fmt.Errorf("endpoint: %w", err)
		}
		_, b.Host, _ = strings.Cut(endpoint.String(), "://")
		b.Secure, b.PathStyle = endpoint.Secure(), true
	}
	return b, nil
}
