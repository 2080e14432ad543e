package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/upload"
)

func TestDatabaseURL(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://u:p%40@a:1,b:2/db":                   "postgres://u:p%40@a:1,b:2/db",
		"PostgreSQL:///db?host=/run/postgresql&":         "postgresql:///db?host=/run/postgresql",
		"postgres://h/db?pool_max_idle_conns=3":          "postgres://h/db",
		"postgres://h/db?pool_conn_max_lifetime=0&a=b":   "postgres://h/db?a=b",
		"postgres://h/db?pool_conn_max_idle_time=5m&a=b": "postgres://h/db?pool_max_conn_idle_time=5m0s&a=b",
		"postgres://h/db?pool_max_conns=0":               "pool_max_conns: write a number",
		"postgres://h/db?pool_conn_max_lifetime=soon":    "pool_conn_max_lifetime: not a duration",
		"postgres://u:a b^é%2F@h/db/?sslmode=Require":    "postgres://u:a%20b%5E%C3%A9%2F@h/db?sslmode=require",
		"postgres://h/db?sslmode=yes":                    "sslmode: the choices are",
		"host=h password=p":                              "write it like",
		"postgres://u:12/34@h/db":                        "in a user name or a password",
		"postgres://u:p@ss@h/db":                         "in a user name or a password",
		"postgres://u:100%@h/db":                         "in a user name or a password",
	} {
		if got, err := parseDatabaseURL(text); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gave %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestBucket(t *testing.T) {
	for text, want := range map[string]upload.Bucket{
		"s3://k:s@b?region=eu-west-1": {Name: "b", Host: "s3.eu-west-1.amazonaws.com", Region: "eu-west-1", Secure: true, AccessKey: "k", SecretKey: "s"},
		"s3://k:s ^@b/?region=r":      {Name: "b", Host: "s3.r.amazonaws.com", Region: "r", Secure: true, AccessKey: "k", SecretKey: "s ^"},
		"S3://k:s%2F+@b/x/y/?region=r&endpoint=http://[::1]:8333/&disable_http2=true": {
			Name: "b", Prefix: "x/y", Host: "[::1]:8333", Region: "r", PathStyle: true, AccessKey: "k", SecretKey: "s/+",
		},
	} {
		got := mustLoad(t, invocation{args: []string{"--attachment-cache-dir", text, "--base-url", "http://a"}}.command(t)).Attachments
		if got.Dir != "" || *got.Bucket != want {
			t.Errorf("%s gave %+v", text, got.Bucket)
		}
	}
	for _, text := range []string{"s3://b?region=r", "s3://k:s@b", "s3://k:1/s@b?region=r", "s3://k:s@b?region=r&endpiont=http://a", "s3://k:s@b?region=r&endpoint=a"} {
		if _, err := parseBucket(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestDatabaseTakesThePlaceOfFiles(t *testing.T) {
	const cluster = "database-url: postgres://db\nstorage-key-file: k\nunifiedpush-ownership: true\nenable-login: true\n"
	if got := mustLoad(t, invocation{file: cluster}.command(t)); !got.HasAccounts() || len(got.Warnings) > 0 {
		t.Errorf("accounts: %v; warnings: %q", got.HasAccounts(), got.Warnings)
	}
	_, err := LoadForServing(invocation{file: cluster + "cache-file: c.db"}.command(t))
	wantProblems(t, err, "server.yml:5: cache-file: database-url takes its place")
}

func FuzzURLsKeepTheirSecrets(f *testing.F) {
	for _, seed := range []string{"", "@", "/", "1/", "?", "#", "%", ":", "?pool_max_conns=", "@h?endpoint="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, start string) {
		const secret = "s3cr3tmark"
		_, databaseErr := parseDatabaseURL("postgres://user:" + start + secret + "@host/db")
		b, bucketErr := parseBucket("s3://key:" + start + secret + "@bucket?region=r")
		if said := fmt.Sprint(databaseErr, bucketErr); strings.Contains(said, secret) || b != nil && !strings.Contains(b.SecretKey, secret) {
			t.Errorf("%q gave %+v and %s", start, b, said)
		}
	})
}
