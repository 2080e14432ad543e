package site

import (
	"maps"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// How long a stopping server waits for a connection.
const (
	stopTimeout = 5 * time.Second        // with a request under way
	newGrace    = 500 * time.Millisecond // whose first request may be on its way
	idleGrace   = 100 * time.Millisecond // between two requests
	stopPoll    = 2 * time.Millisecond
)

// openConns are a Set's connections, streams aside. It stands in for http.Server's Shutdown,
// which closes the port before it waits, and drops a request that it has accepted but not read.
type openConns struct {
	stopping atomic.Bool

	mu     sync.Mutex
	states map[net.Conn]connState
}

type connState struct {
	http.ConnState
	since time.Time
}

// watch has a server report its connections, and end each after one more answer once it is stopping.
func (o *openConns) watch(server *http.Server) {
	report, handler := server.ConnState, server.Handler
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		report(conn, state)
		o.mu.Lock()
		defer o.mu.Unlock()
		if state == http.StateHijacked || state == http.StateClosed {
			delete(o.states, conn)
		} else {
			o.states[conn] = connState{state, time.Now()}
		}
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.stopping.Load() {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
}

// stop ends the connections in two rounds. The ports stay open during the first, so its
// requests may take their time. In the second they are closed, and no client is waited for.
func (o *openConns) stop(closeListeners func()) {
	o.stopping.Store(true)
	o.endPresent(func(net.Conn) bool { return true })
	closeListeners()
	o.endPresent(waitsForServer)
}

// endPresent returns when the connections that are open now have ended. It closes each
// after its grace, unless it has a request that is worth the wait.
func (o *openConns) endPresent(worthWaiting func(net.Conn) bool) {
	o.mu.Lock()
	present := maps.Clone(o.states)
	o.mu.Unlock()
	for start := time.Now(); len(present) > 0; time.Sleep(stopPoll) {
		for conn := range present {
			o.mu.Lock()
			state, open := o.states[conn]
			o.mu.Unlock()
			grace := newGrace
			if state.ConnState == http.StateIdle {
				grace = idleGrace
			}
			waiting := time.Since(state.since) < grace || state.ConnState == http.StateActive && worthWaiting(conn)
			if open && waiting && time.Since(start) < stopTimeout {
				continue
			}
			delete(present, conn)
			if open {
				_ = beneathTLS(conn).Close() // TLS would first wait to say goodbye
				o.mu.Lock()
				delete(o.states, conn)
				o.mu.Unlock()
			}
		}
	}
}

// waitsForServer reports whether a connection's request is whole, and its answer is not being written.
func waitsForServer(conn net.Conn) bool {
	c, ok := pendingOf(conn)
	if !ok {
		return false
	}
	c.limiter.mu.Lock()
	defer c.limiter.mu.Unlock()
	return c.exempted && !c.writing.Load()
}
