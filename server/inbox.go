package server

import (
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/emoji"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/web"
)

// inboxRoutes come last in the table, where no other request passes them.
func (s *Server) inboxRoutes() []api.Route {
	if s.config.Web.Root == "" {
		return nil
	}
	return []api.Route{
		{Methods: api.GetOrHead, Path: s.config.Web.Root, Handle: s.showInbox, Public: true},
		{Methods: api.GetOrHead, Path: "/manifest.webmanifest", Handle: s.showManifest, Public: true},
		{Methods: api.GetOrHead, Path: "/sw.js", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/shared/{file}", Handle: showFile, Public: true},
		{Methods: api.GetOrHead, Path: "/static/inbox/{file}", Handle: showFile, Public: true},
		{Methods: api.Get, Path: "/v1/emoji", Handle: showEmoji, Public: true},
	}
}

// showTopic tells a distributor that UnifiedPush is spoken, and opens the inbox for anyone else.
func (s *Server) showTopic(r *api.Request) error {
	switch {
	case r.Flag(api.ParamUnifiedPush, false):
		return r.ReplyText(`{"unifiedpush":{"version":1}}`)
	case s.config.Web.Root == "":
		return api.ErrNotFound
	case r.Reach < config.ReachAll:
		return api.ErrOutside
	}
	return s.showInbox(r)
}

func (*Server) showInbox(r *api.Request) error {
	web.ServeInbox(r.Writer, r.Request)
	return nil
}

func (s *Server) showManifest(r *api.Request) error {
	web.ServeManifest(r.Writer, r.Request, s.config.Web.Root)
	return nil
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
