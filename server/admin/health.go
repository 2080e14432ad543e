package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/health"
)

// Health is the verdict on a device or a shared account, and the facts behind it.
type Health = health.Report

// HealthQueries are what the operations on phones ask of a running server.
type HealthQueries interface {
	Health() *health.Book // nil without accounts
	TestDevice(ctx context.Context, name string) (TestResult, error)
}

// A TestResult says how far a test message got.
type TestResult struct {
	Arrived bool
	Text    string
}

// The operations on phones.
var (
	// DeviceHealth reports on one name, or with an empty one on all.
	DeviceHealth = live("device-health", deviceHealth)
	TestDevice   = live("test-device", func(ctx context.Context, s Running, name string) (TestResult, error) { return s.TestDevice(ctx, name) })

	StartDeviceTrace = live("start-device-trace", func(ctx context.Context, s Running, name string) (Trace, error) {
		reports, err := deviceHealth(ctx, s, name)
		if err != nil || name == "" {
			return Trace{}, cmp.Or(err, errors.New("name a device"))
		}
		book := s.Health()
		handle, err := s.Tracer().WatchAll(func(other topic.Name) bool { return book.Reads(name, other) })
		return Trace{Handle: handle, State: fmt.Sprintf("all the endpoints of %s (%d so far)", name, reports[0].Endpoints)}, err
	})

	healthOperations = []operation{DeviceHealth, TestDevice, StartDeviceTrace}
)

func deviceHealth(_ context.Context, s Running, name string) ([]Health, error) {
	reports, err := s.Health().Reports(name, s.Status().Heard)
	if err == nil && name != "" && len(reports) == 0 {
		err = errors.New("there is no such device, and no phone has used an account of that name")
	}
	return reports, err
}
