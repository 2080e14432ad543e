//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/internal/test/standin"
	"github.com/tacet-push/tacet/wake/client"
)

const wakeCallers = 32

// wakeTriggers lifts the gateway's limits, and so measures what it could bear.
var wakeTriggers = workload{
	name: "wake", servers: []string{"tacet"},
	figures: []figure{
		{label: "Triggers to the wake gateway, each on a new TLS connection: answered", unit: "per s"},
		{label: "The same: wakes that reached the APNs stand-in", unit: "per s"},
		{label: "The same: server CPU per trigger", unit: "µs"},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		folder, err := filepath.Abs(s.folder) // since the server runs inside it
		if err != nil {
			return nil, err
		}
		cloud, err := standin.Start(folder)
		if err != nil {
			return nil, err
		}
		defer cloud.Close()
		gateway, err := s.becomeGateway(ctx, cloud)
		if err != nil {
			return nil, err
		}
		var stop atomic.Bool
		var answered atomic.Int64
		var load errgroup.Group
		for range wakeCallers {
			load.Go(func() error {
				grant, err := gateway.Register(ctx, client.Target{
					Platform: client.APNs, Environment: client.Production, Profile: client.Background, App: cloud.APNs.Topic, Token: cloud.APNs.NewDevice(),
				})
				for err == nil && !stop.Load() {
					if err = gateway.Trigger(ctx, grant.Capability); err == nil {
						answered.Add(1)
					}
				}
				return err
			})
		}
		_ = sleep(ctx, warmUp)
		start, cpu, triggersBefore, wakesBefore := time.Now(), s.cpu(), answered.Load(), cloud.APNs.Count()
		_ = sleep(ctx, *duration)
		took, cpu := time.Since(start).Seconds(), s.cpu()-cpu
		triggers, wakes := float64(answered.Load()-triggersBefore), float64(cloud.APNs.Count()-wakesBefore)
		stop.Store(true)
		return []float64{triggers / took, wakes / took, float64(cpu.Microseconds()) / triggers}, load.Wait()
	},
}

func (s *server) becomeGateway(ctx context.Context, cloud *standin.Cloud) (*client.Gateway, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	env := []string{"SSL_CERT_FILE=" + cloud.CAFile, "TACET_WAKE_LISTEN=" + address, "TACET_WAKE_DIR=wake", "TACET_PUSH_APPS=[" + cloud.PushApp("bench", "window: 0") + "]"}
	for _, limit := range []string{"WAKE_TRIGGER", "WAKE_ADDRESS", "WAKE_CONNECTION", "UPSTREAM_DESTINATION", "UPSTREAM"} {
		env = append(env, "TACET_"+limit+"_LIMIT_REPLENISH=0")
	}
	if err := s.restart(ctx, env...); err != nil {
		return nil, err
	}
	info, infoErr := s.command(ctx, "wake", "info").Output()
	gateway, pin := new(client.Gateway), ""
	_, scanErr := fmt.Sscanf(string(info), "origin: %s\npin: %s", &gateway.Origin, &pin)
	gateway.Pin, err = client.ParsePin(pin)
	return gateway, errors.Join(infoErr, scanErr, err)
}
