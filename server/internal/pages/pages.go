// Package pages serves the inbox, its files, and the settings that a web app asks for.
package pages

import (
	"net/http"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/emoji"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/web"
)

type pages struct{ config *config.Config }

// Routes belong at the end of the table, so that no publish or read is compared with them.
func Routes(c *config.Config) []api.Route {
	p := pages{c}
	routes := []api.Route{
		{Methods: api.Get, Path: "/{topic}", Handle: p.showTopic, Public: true, Reach: config.ReachPushes},
		{Methods: api.Get, Path: "/v1/config", Handle: p.showConfig},
		{Methods: api.Get, Path: "/config.js", Handle: p.showConfigScript},
	}
	if p.config.Web.Root == "" {
		return routes
	}
	manifest := func(w http.ResponseWriter, r *http.Request) { web.ServeManifest(w, r, c.Web.Root) }
	return append(routes, []api.Route{
		{Methods: api.GetOrHead, Path: p.config.Web.Root, Handle: api.Plain(web.ServeInbox), Public: true},
		{Methods: api.GetOrHead, Path: "/manifest.webmanifest", Handle: api.Plain(manifest), Public: true},
		{Methods: api.GetOrHead, Path: "/sw.js", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/shared/{file}", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/inbox/{file}", Handle: showFile, Public: true},
		{Methods: api.Get, Path: "/v1/emoji", Handle: showEmoji, Public: true},
	}...)
}

// showTopic tells a distributor that UnifiedPush is spoken, and opens the inbox for anyone else.
func (p pages) showTopic(r *api.Request) error {
	switch {
	case r.Flag(api.ParamUnifiedPush, false):
		return r.ReplyText(`{"unifiedpush":{"version":1}}`)
	case p.config.Web.Root == "":
		return api.ErrNotFound
	case r.Reach < config.ReachAll:
		return api.ErrOutside
	}
	return api.Plain(web.ServeInbox)(r)
}

func showFile(r *api.Request) error {
	if !web.ServeFile(r.Writer, r.Request) {
		return api.ErrNotFound
	}
	return nil
}

// showEmoji takes its tags from a header, which no access log keeps.
func showEmoji(r *api.Request) error {
	emojis := make(map[string]string)
	for _, tag := range api.SplitList(r.Header.Get("X-Tags")) {
		if e := emoji.Of(tag); e != "" {
			emojis[tag] = e
		}
	}
	r.Writer.Header().Set("Cache-Control", "no-store")
	return api.ReplyJSON(r, emojis)
}
