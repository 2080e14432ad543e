package main

import (
	"context"
	"net/http"
	"net/http/pprof"
)

// openMonitor serves the metrics and the profiler, which need no broker.
func (d *daemon) openMonitor(context.Context) (err error) {
	if address := d.settings.Listen.Metrics; address != "" {
		err = d.sites.Listen("metrics-listen-http", address, nil, d.metrics.Handler)
	}
	if address := d.settings.Listen.Profile; address != "" && err == nil {
		err = d.sites.Listen("profile-listen-http", address, nil, profiler())
	}
	return err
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
