package acl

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
		const guesser, clumsy = Network(1), Network(2)
		p, start := newPasswords(), time.Now()
		p.byNetwork.Take(ratelimit.Key(guesser), 1)
		p.byNetwork.Take(ratelimit.Key(clumsy), 1)
		var guesses sync.WaitGroup
		defer guesses.Wait()
		for range 100 {
			guesses.Go(func() {
				if release, err := p.takeTurn(guesser); err == nil {
					time.Sleep(time.Second)
					release()
				}
			})
		}
		synctest.Wait()
		release, err := p.takeTurn(clumsy)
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
		p := newPasswords()
		for {
			if _, err := p.takeTurn(1); err != nil { // every slot is taken now
				break
			}
		}
		if err := p.check(attempt{name: "ann", from: 2}); !errors.Is(err, ErrBusy) {
			t.Errorf("a network with no failures got %v", err)
		}
		if !p.byAccount.Full(Network(2).of("ann")) {
			t.Error("a password that was not checked counts as a guess")
		}
		p.byNetwork.Take(ratelimit.Key(3), 1)
		if err := p.check(attempt{name: "ann", from: 3}); !errors.Is(err, errSuspectsBusy) {
			t.Errorf("a network with failures got %v", err)
		}
	})
}
