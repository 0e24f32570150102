package landmark

import "sync"

// task runs one function on a new goroutine for each start, without allocation.
type task struct {
	run      func()
	done     sync.WaitGroup
	panicked any
}

func newTask(function func()) *task {
	t := &task{}
	t.run = func() {
		defer t.done.Done()
		defer func() { t.panicked = recover() }()
		function()
	}
	return t
}

func (t *task) start() {
	t.done.Add(1)
	go t.run()
}

// wait repeats a panic of the function on the caller's goroutine, where a service can recover from it.
func (t *task) wait() {
	if t.done.Wait(); t.panicked != nil {
		panic(t.panicked)
	}
}
