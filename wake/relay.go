package wake

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/wake/internal/hop"
)

// A Relay passes sealed requests to one gateway. It sees who calls but not what
// for, and the gateway sees the reverse. Only the body crosses it, in either direction.
type Relay struct {
	link     string
	route    hop.Route
	warnings logging.Warnings
}

// NewRelay returns a relay. With no pin it trusts the system's certificate authorities.
func NewRelay(gateway origin.Origin, pin komms.Pin, log *slog.Logger) *Relay {
	return &Relay{link: gateway.String() + ohttp.GatewayPath, route: hop.Route{Pin: pin}, warnings: logging.Warnings{Log: log}}
}

// ServeHTTP implements http.Handler.
func (r *Relay) ServeHTTP(w http.ResponseWriter, hr *http.Request) {
	request := readRequest(hr)
	if request.Path != ohttp.RelayPath || !isSealed(request) {
		respond(w, ohttp.Response{Status: http.StatusBadRequest})
		return
	}
	// Not even the moment at which the client hangs up is passed on.
	sealed, err := r.route.Forward(context.WithoutCancel(hr.Context()), r.link, request.Body)
	if err != nil {
		r.warnings.Warn("The gateway did not answer a request; status 400 means that the client has the wrong ohttp-key", slog.Any("error", err))
		respond(w, ohttp.Response{Status: http.StatusBadGateway})
		return
	}
	respond(w, response(http.StatusOK, ohttp.ResponseType, sealed))
}
