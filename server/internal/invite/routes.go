package invite

import (
	"context"
	"errors"
	"net/netip"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/web"
)

// All that the page needs is under root, so a proxy has one path to let through.
const (
	root    = "/v1/invite/"
	maxBody = 1 << 10
)

// Handlers answer the invitation's page.
type Handlers struct {
	Config *config.Config
	Access *acl.Manager

	// Profile returns an Android phone's WireGuard file, with the private key left empty.
	Profile func(address netip.Addr) string
	// Publish sends a message with a user's own rights.
	Publish func(ctx context.Context, user string, to topic.Name, content broker.Content) error
}

// Routes are open to outsiders, and charge no budget: no secret here can be guessed,
// and the page's polling must not use up the requests of the phone that it waits for.
func (h *Handlers) Routes() []api.Route {
	if !h.Config.HasAccounts() {
		return nil
	}
	routes := []api.Route{
		{Methods: api.GetOrHead, Path: root, Handle: showPage},
		{Methods: api.GetOrHead, Path: root + "static/invite/{file}", Handle: showFile},
		{Methods: api.GetOrHead, Path: root + "static/shared/{file}", Handle: showFile},
		{Methods: api.Post, Path: root + "status", Handle: h.status},
		{Methods: api.Post, Path: root + "accept", Handle: h.accept},
		{Methods: api.Get, Path: root + "icon.png", Handle: h.showIcon},
	}
	for i := range routes {
		routes[i].Public, routes[i].Reach = true, config.ReachPushes
	}
	return routes
}

func showPage(r *api.Request) error { return serve(r, "/static/invite/index.html") }

func showFile(r *api.Request) error { return serve(r, "/"+strings.TrimPrefix(r.URL.Path, root)) }

func serve(r *api.Request, path string) error {
	moved := r.Clone(r.Context())
	moved.URL.Path = path
	if !web.ServeFile(r.Writer, moved) {
		return api.ErrNotFound
	}
	return nil
}

// A way is how a phone reaches the server to read.
type way string

const (
	direct    way = "direct"
	viaTunnel way = "tunnel"
	viaVPN    way = "vpn" // one that the phone has already
)

func (h *Handlers) way() way {
	switch c := h.Config; {
	case c.Private.DevicesReadOutside():
		return direct
	case c.Tunnel.Listen != "":
		return viaTunnel
	}
	return viaVPN
}

// status changes nothing, so the page may ask as soon as it is opened.
func (h *Handlers) status(r *api.Request) error {
	c, err := api.ReadJSON[claim](r, maxBody)
	if err != nil {
		return err
	}
	user := h.Access.Snapshot().User(c.Device)
	if err := c.check(user); err != nil {
		return err
	}
	i := user.Device.Invitation
	return api.ReplyJSON(r, struct {
		Way          way  `json:"way"`
		WakesIPhones bool `json:"wakesIPhones"`
		Again        bool `json:"again"`
		Accepted     bool `json:"accepted"`
		acl.Progress
	}{h.way(), !h.Config.Upstream.Relay.URL.IsZero(), !i.Accepted && hasSecrets(user), i.Accepted, i.Progress})
}

// A login is all that the phone needs.
type login struct {
	Server  string       `json:"server"`
	User    string       `json:"user"`
	Token   string       `json:"token"`
	Topic   topic.Name   `json:"topic"`
	Shared  []topic.Name `json:"shared,omitempty"`
	Profile string       `json:"profile,omitempty"`
}

func (h *Handlers) accept(r *api.Request) error {
	body, err := api.ReadJSON[struct {
		claim
		PublicKey wgkey.Public `json:"publicKey"`
	}](r, maxBody)
	if err != nil {
		return err
	}
	// Checked here as well, so that a stranger does not get to wait for the accounts' lock.
	if err := body.checkUnused(h.Access.Snapshot().User(body.Device)); err != nil {
		return err
	}
	place := acl.DeviceOrder{Name: body.Device}
	if h.way() == viaTunnel {
		if body.PublicKey == (wgkey.Public{}) {
			return errNoKey
		}
		place.Network, place.Server, place.Key = h.Config.Tunnel.Network, h.Config.Tunnel.Address, body.PublicKey
	}
	token, err := spend(h.Access, body.claim, place)
	if errors.Is(err, acl.ErrNoAddress) || errors.Is(err, acl.ErrKeyTaken) {
		return errNoPlace
	} else if err != nil {
		return err
	}
	user := h.Access.Snapshot().User(body.Device)
	if err := body.check(user); err != nil { // it was removed in this very moment
		return err
	}
	l := login{Server: h.Config.BaseURL.String(), User: user.Name, Token: string(token), Topic: user.SyncTopic, Shared: sharedTopics(user)}
	if user.Device.Address.IsValid() {
		l.Profile = h.Profile(user.Device.Address)
	}
	r.Writer.Header().Set("Cache-Control", "no-store")
	return api.ReplyJSON(r, l)
}
