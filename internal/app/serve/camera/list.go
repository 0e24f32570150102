package camera

import "sync/atomic"

// List is the cameras of a service, in the order of the settings. It is safe for concurrent use, and its zero value is empty.
type List struct{ cameras atomic.Pointer[[]*Camera] }

// Set replaces the cameras.
func (l *List) Set(cameras []*Camera) { l.cameras.Store(&cameras) }

// All returns the current cameras. The caller must not modify the slice.
func (l *List) All() []*Camera {
	if cameras := l.cameras.Load(); cameras != nil {
		return *cameras
	}
	return nil
}

// Statuses returns the current state of each camera.
func (l *List) Statuses() []Status {
	cameras := l.All()
	statuses := make([]Status, len(cameras))
	for i, c := range cameras {
		statuses[i] = c.Status()
	}
	return statuses
}

// Find returns the camera with an ID, or nil.
func (l *List) Find(id string) *Camera {
	for _, c := range l.All() {
		if c.id == id {
			return c
		}
	}
	return nil
}
