package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"
)

const (
	pollInterval = 250 * time.Millisecond
	// listenCheck is how long the listening connection may be quiet before it is tested.
	listenCheck = 10 * time.Second
)

// A notifier wakes one goroutine. Notifications that come before it looks count as one.
type notifier chan struct{}

func newNotifier() notifier { return make(notifier, 1) }

func (b notifier) notify() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// FollowAccounts has Run call refresh whenever accounts may have changed.
func (p *Postgres) FollowAccounts(refresh func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accounts = refresh
}

func (p *Postgres) refreshAccounts() error {
	p.mu.Lock()
	refresh := p.accounts
	p.mu.Unlock()
	if refresh == nil {
		return nil
	}
	return refresh()
}

func (p *Postgres) refreshRecords() error {
	var latest int64
	if err := queryRow(p.pool, selectRevision, nil, &latest); err != nil {
		return err
	}
	p.mu.Lock()
	tables := p.tables
	p.mu.Unlock()
	return p.refreshTables(latest, tables...)
}

// refreshTables never lets a table get ahead of the accounts. A binding that
// came before its token would look revoked, and be erased.
func (p *Postgres) refreshTables(latest int64, tables ...*sharedTable) (err error) {
	if err := p.refreshAccounts(); err != nil {
		return err
	}
	for _, t := range tables {
		err = errors.Join(err, t.refresh(latest))
	}
	return err
}

// Run keeps this node in step with the others until ctx is done. Notifications
// only make that quick: it also polls, so none needs to arrive.
func (p *Postgres) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	every := func(interval time.Duration, do func()) {
		running.Go(func() {
			for ticks := time.Tick(interval); ctx.Err() == nil; {
				do()
				select {
				case <-ctx.Done():
				case <-ticks:
				}
			}
		})
	}
	every(pollInterval, func() { p.messagesChanged.notify(); p.recordsChanged.notify() })
	every(time.Second, func() { p.report(ctx, "Not listening to the database; polling it instead", p.listen(ctx)) })
	every(2*time.Second, func() { p.report(ctx, "The database could not be tidied", p.tidy()) })

	follow := func(b notifier, refresh func() error) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-b:
				p.report(ctx, "Other nodes' changes could not be read", refresh())
			}
		}
	}
	// A table can be busy with a long revision, and a revocation must not wait for that.
	tablesChanged := newNotifier()
	running.Go(func() { follow(tablesChanged, p.refreshRecords) })
	follow(p.recordsChanged, func() error {
		defer tablesChanged.notify()
		return p.refreshAccounts()
	})
}

func (p *Postgres) report(ctx context.Context, trouble string, err error) {
	if err != nil && ctx.Err() == nil {
		p.warnings.Warn(trouble, slog.Any("error", err))
	}
}

// listen passes on what other nodes announce, until its connection fails.
func (p *Postgres) listen(ctx context.Context) error {
	within := func(limit time.Duration, do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return do(ctx)
	}
	connecting, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	pooled, err := p.pool.Acquire(connecting)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer within(silenceLimit, conn.Close) //nolint:errcheck // it has failed already, or the node is stopping
	_, err = conn.Exec(connecting, fmt.Sprintf(`LISTEN tacet_messages; LISTEN tacet_records; SELECT pg_advisory_lock_shared(%d)`, lockRunning))
	for self := strconv.FormatInt(p.node, 10); err == nil; {
		err = within(listenCheck, func(ctx context.Context) error {
			switch n, err := conn.WaitForNotification(ctx); {
			case err != nil:
				return within(silenceLimit, conn.Ping)
			case n.Channel == "tacet_records":
				p.recordsChanged.notify()
			case n.Payload != self:
				p.messagesChanged.notify()
			}
			return nil
		})
	}
	// What ended this connection has most likely ended the idle ones, and each would fail a request.
	for _, pool := range p.pools() {
		pool.Reset()
	}
	return err
}
