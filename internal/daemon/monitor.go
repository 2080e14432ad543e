package daemon

import (
	"net/http"
	"net/http/pprof"
)

// openMonitor serves the metrics and the profiler.
func (d *Daemon) openMonitor() error {
	if err := d.listenIfSet("metrics-listen-http", d.settings.Listen.Metrics, d.Metrics.Handler); err != nil {
		return err
	}
	return d.listenIfSet("profile-listen-http", d.settings.Listen.Profile, profiler())
}

func (d *Daemon) listenIfSet(setting, address string, handler http.Handler) error {
	if address == "" {
		return nil
	}
	return d.sites.Listen(setting, address, nil, handler)
}

// profiler leaves out the command line, which can hold secrets.
func profiler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
