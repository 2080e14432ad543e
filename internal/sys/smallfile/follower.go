package smallfile

import (
	"os"
	"slices"
	"sync"
)

// A Follower keeps a value in step with the files that it is loaded from.
type Follower[T any] struct {
	paths []string
	load  func() (T, error)

	mu    sync.Mutex
	read  []os.FileInfo
	value T
}

// Follow returns a follower, and why its first load failed.
func Follow[T any](load func() (T, error), paths ...string) (*Follower[T], error) {
	f := &Follower[T]{paths: paths, load: load}
	_, err := f.Current()
	return f, err
}

// Current loads the value again if a file has changed. While that fails, as in
// the middle of a renewal, it returns the last good value with the error.
func (f *Follower[T]) Current() (T, error) {
	now := make([]os.FileInfo, len(f.paths))
	for i, path := range f.paths {
		now[i], _ = os.Stat(path) // loading will say what is wrong
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if slices.EqualFunc(f.read, now, unchanged) {
		return f.value, nil
	}
	value, err := f.load()
	if err == nil {
		f.value, f.read = value, now
	}
	return f.value, err
}

func unchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
