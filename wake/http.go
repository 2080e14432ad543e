package wake

import (
	"io"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
)

// ServeHTTP implements http.Handler.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, from := readRequest(r), ipaddr.Of(r.RemoteAddr)
	switch {
	case request.Path == ohttp.GatewayPath:
		respond(w, g.answerSealed(request, from))
	case request.Path == ohttp.KeysPath && request.Method == http.MethodGet:
		respond(w, response(http.StatusOK, ohttp.KeysType, g.oblivious.Keys()))
	default:
		respond(w, g.answer(request, from))
	}
}

// answer gives all but a registration the same 202, even a request that makes no sense.
func (g *Gateway) answer(r ohttp.Request, from netip.Addr) ohttp.Response {
	status, body, result := http.StatusAccepted, komms.Accepted(), verdictMalformed
	switch {
	case r.Method != http.MethodPost || r.Type != komms.MediaType:
	case r.Path == komms.RegisterPath && len(r.Body) == komms.RegistrationSize:
		status = http.StatusOK
		body, result = g.register(r.Body, from)
	case r.Path == komms.TriggerPath:
		result = g.use(r.Body, g.trigger)
	case r.Path == komms.RevokePath:
		result = g.use(r.Body, g.revoke)
	}
	g.count(result)
	return response(status, komms.MediaType, body)
}

// answerSealed answers the request inside itself, and never passes one on.
func (g *Gateway) answerSealed(outer ohttp.Request, relay netip.Addr) ohttp.Response {
	inner, exchange, err := g.oblivious.Open(outer.Body)
	switch {
	case exchange == nil || !isSealed(outer):
		g.count(verdictMalformed)
		return ohttp.Response{Status: http.StatusBadRequest}
	case err != nil:
		inner = ohttp.Request{}
	}
	return response(http.StatusOK, ohttp.ResponseType, exchange.Seal(g.answer(inner, relay)))
}

func isSealed(r ohttp.Request) bool {
	return r.Method == http.MethodPost && r.Type == ohttp.RequestType && len(r.Body) == ohttp.Size
}

// readRequest keeps nothing about the client. A body that is too long, or cut, ends up with the wrong size.
func readRequest(r *http.Request) ohttp.Request {
	body, err := io.ReadAll(io.LimitReader(r.Body, ohttp.Size+1))
	if err != nil {
		body = nil
	}
	return ohttp.Request{Method: r.Method, Path: r.URL.Path, Content: ohttp.Content{Type: r.Header.Get("Content-Type"), Body: body}}
}

func response(status int, mediaType string, body []byte) ohttp.Response {
	return ohttp.Response{Status: status, Content: ohttp.Content{Type: mediaType, Body: body}}
}

// respond sends four headers. Komms' client fails the call if there is a fifth.
func respond(w http.ResponseWriter, r ohttp.Response) {
	header := w.Header()
	if r.Type != "" {
		header.Set("Content-Type", r.Type)
	}
	header.Set("Content-Length", strconv.Itoa(len(r.Body)))
	header.Set("Cache-Control", "no-store")
	header.Set("Connection", "close")
	header["Date"] = nil
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // a client that has gone needs no answer
}
