package stream

import (
	"net/http"

	"github.com/tacet-push/tacet/broker"
)

// poll sends what is stored, and ends the response.
func (h *Hub[G]) poll(w http.ResponseWriter, r *http.Request, req Request[G]) error {
	replay, err := h.broker.Poll(r.Context(), req.Query)
	if err != nil {
		return err
	}
	control := http.NewResponseController(w)
	send := func(events *[]byte) error {
		if req.Meter != nil {
			req.Meter(len(*events))
		}
		return writePieces(w, control.SetWriteDeadline, *events)
	}
	var socket wire
	if req.Format == WebSocket {
		if socket, err = takeOver(w, r, WebSocket); err != nil {
			return err
		}
		release := h.adopt(socket)
		defer release()
		send = socket.send
	} else {
		setHeader(w.Header(), req.Format)
	}

	out := newRun(req.Format, req.Grant, send)
	defer out.release()
	end := sendReplay(&out, replay, func(*broker.Message) {})
	if end == "" && req.Format == WebSocket {
		out.addFrame(opClose, statusNormal.payload())
	}
	if end == "" {
		end = endOf(out.flush())
	}
	if end == "" && req.Format == WebSocket {
		socket.awaitClose()
	}
	if end != "" && req.Format != WebSocket {
		// A replay that was cut short must not look whole.
		if conn, _, err := control.Hijack(); err == nil {
			wire{conn: conn}.drop()
		}
	}
	h.options.Ended(req.Grant, end)
	return nil
}

// sendReplay adds the wanted messages to a run, calling before with each. It
// returns why the connection must end, if it must.
func sendReplay(out *run, replay broker.Replay, before func(*broker.Message)) End {
	for m, err := range replay {
		switch {
		case err != nil:
			return EndStore
		case !out.grant.Wants(m):
			continue
		}
		before(m)
		if err := out.add(m); err != nil {
			return endOf(err)
		}
	}
	return ""
}
