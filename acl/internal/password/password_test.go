package password

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

func TestGuesserDoesNotShutOutANetworkWithATypo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const guesser, clumsy = ratelimit.Key(1), ratelimit.Key(2)
		p, start := NewChecker(), time.Now()
		p.byNetwork.Take(guesser, 1)
		p.byNetwork.Take(clumsy, 1)
		var guesses sync.WaitGroup
		defer guesses.Wait()
		for range 100 {
			guesses.Go(func() {
				if release, err := p.TakeTurn(guesser); err == nil {
					time.Sleep(time.Second)
					release()
				}
			})
		}
		synctest.Wait()
		release, err := p.TakeTurn(clumsy)
		if err != nil {
			t.Fatal(err)
		}
		release()
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("it waited %s, want one check", waited)
		}
	})
}

func TestBusyServerBlamesOnlyANetworkWithFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewChecker()
		for {
			if _, err := p.TakeTurn(1); err != nil { // every slot is taken now
				break
			}
		}
		if err := p.Check(Attempt{Name: "ann", Network: 2, Account: 12}); !errors.Is(err, ErrBusy) {
			t.Errorf("a network with no failures got %v", err)
		}
		if !p.byAccount.Full(12) {
			t.Error("a password that was not checked counts as a guess")
		}
		p.byNetwork.Take(ratelimit.Key(3), 1)
		if err := p.Check(Attempt{Name: "ann", Network: 3, Account: 13}); !errors.Is(err, errSuspectsBusy) {
			t.Errorf("a network with failures got %v", err)
		}
	})
}
