// Package web holds the pages (the inbox, the console and the invitation) and serves their
// files. They are plain HTML, CSS and ES modules, and need no build. The package
// serves tacet itself, and is not meant for new outside use.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed static
var static embed.FS

// No page can reach another host, or turn text into markup or script.
const (
	commonPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
	consolePolicy = commonPolicy + "trusted-types 'none'"
	inboxPolicy   = commonPolicy + "trusted-types worker; worker-src 'self'; manifest-src 'self'; frame-src 'self'"

	// What the user asks of another host happens in a frame, whose sandbox keeps it from the inbox's data.
	remotePolicy = "sandbox allow-scripts; default-src 'none'; script-src 'sha256-%s'; img-src http: https:; connect-src http: https:; " +
		"base-uri 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

// types does not ask the system, whose table differs from one machine to the next.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".png": "image/png", ".webmanifest": "application/manifest+json",
}

type file struct {
	content                 []byte
	mediaType, etag, policy string
}

func newFile(name string, content []byte, policy string) file {
	return file{content, types[path.Ext(name)], `"` + digest(content)[:22] + `"`, policy}
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// files are by the paths of their URLs.
var files = sync.OnceValue(func() map[string]file {
	all := make(map[string]file)
	names, _ := fs.Glob(static, "static/*/*") // the pattern is well formed
	for _, name := range names {
		policy := inboxPolicy
		if !ofInbox("/" + name) {
			policy = consolePolicy
		}
		all["/"+name] = newFile(name, read(name), policy)
	}
	all["/sw.js"] = serviceWorker(all)
	all["/static/inbox/remote.html"] = remoteFrame()
	return all
})

func ofInbox(path string) bool {
	return !strings.HasPrefix(path, "/static/console/") && !strings.HasPrefix(path, "/static/invite/")
}

func read(name string) []byte {
	content, _ := static.ReadFile(name) // every name is of an embedded file
	return content
}

// serviceWorker is told what to keep for offline use. Its text changes with any
// of those files, which makes browsers install it anew.
func serviceWorker(all map[string]file) file {
	kept := make(map[string]string)
	for name, f := range all {
		if ofInbox(name) {
			kept[name] = f.etag
		}
	}
	list, _ := json.Marshal(kept) // strings always encode, and keys are sorted
	return newFile("sw.js", fmt.Appendf(nil, "const files = %s;\n\n%s", list, read("static/sw.js")), inboxPolicy)
}

// remoteFrame has its script inline, since a sandboxed page has no origin to load one from.
func remoteFrame() file {
	script := bytes.ReplaceAll(read("static/remote.js"), []byte("\r"), nil) // as a browser reads it
	page := fmt.Appendf(nil, `<!doctype html><html lang="en"><title>From another host</title><body><script>%s</script>`, script)
	return newFile("remote.html", page, fmt.Sprintf(remotePolicy, digest(script)))
}

func (f file) serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", f.mediaType)
	header.Set("Content-Security-Policy", f.policy)
	header.Set("Referrer-Policy", "no-referrer") // a page's path can be a topic
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Dns-Prefetch-Control", "off")
	header.Set("Cache-Control", "no-cache")
	header.Set("Etag", f.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.content))
}

// ServeFile answers with the file that the request's path names, and reports whether there is one.
func ServeFile(w http.ResponseWriter, r *http.Request) bool {
	f, ok := files()[r.URL.Path]
	if ok {
		f.serve(w, r)
	}
	return ok
}

// ServeInbox answers with the inbox, which reads its topic from its own URL.
func ServeInbox(w http.ResponseWriter, r *http.Request) {
	files()["/static/inbox/index.html"].serve(w, r)
}

// ServeConsole answers with the console. It finds all else relative to its URL, which ends in a slash.
func ServeConsole(w http.ResponseWriter, r *http.Request) {
	files()["/static/console/index.html"].serve(w, r)
}

// ServeManifest describes the inbox at a path, which needs no escaping, as an app to install.
func ServeManifest(w http.ResponseWriter, r *http.Request, root string) {
	const name = "static/manifest.webmanifest"
	newFile(name, bytes.ReplaceAll(read(name), []byte("ROOT"), []byte(root)), inboxPolicy).serve(w, r)
}
