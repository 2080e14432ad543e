package server

import (
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/emoji"
	"github.com/tacet-push/tacet/web"
)

// inboxRoutes come last in the table, where no other request passes them.
func (s *Server) inboxRoutes() []route {
	if s.config.Web.Root == "" {
		return nil
	}
	return []route{
		{methods: getOrHead, path: s.config.Web.Root, handle: s.showInbox, public: true},
		{methods: getOrHead, path: "/manifest.webmanifest", handle: s.showManifest, public: true},
		{methods: getOrHead, path: "/sw.js", handle: showFile, public: true},
		{methods: getOrHead, path: "/static/shared/{file}", handle: showFile, public: true},
		{methods: getOrHead, path: "/static/inbox/{file}", handle: showFile, public: true},
		{methods: get, path: "/v1/emoji", handle: showEmoji, public: true},
	}
}

// showTopic tells a distributor that UnifiedPush is spoken, and opens the inbox for anyone else.
func (s *Server) showTopic(r *request) error {
	switch {
	case r.flag(paramUnifiedPush, false):
		return r.replyText(`{"unifiedpush":{"version":1}}`)
	case s.config.Web.Root == "":
		return errNotFound
	case r.reach < config.ReachAll:
		return errOutside
	}
	return s.showInbox(r)
}

func (*Server) showInbox(r *request) error {
	web.ServeInbox(r.w, r.Request)
	return nil
}

func (s *Server) showManifest(r *request) error {
	web.ServeManifest(r.w, r.Request, s.config.Web.Root)
	return nil
}

func showFile(r *request) error {
	if !web.ServeFile(r.w, r.Request) {
		return errNotFound
	}
	return nil
}

// showEmoji takes its tags from a header, which no access log keeps.
func showEmoji(r *request) error {
	emojis := make(map[string]string)
	for _, tag := range splitList(r.Header.Get("X-Tags")) {
		if e := emoji.Of(tag); e != "" {
			emojis[tag] = e
		}
	}
	r.w.Header().Set("Cache-Control", "no-store")
	return replyJSON(r, emojis)
}
