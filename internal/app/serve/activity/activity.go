// Package activity accumulates the time that each camera's room spends in each posture and care state.
package activity

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"github.com/stance/stance/internal/app/serve/camera"
	"github.com/stance/stance/internal/app/serve/store"
)

// Recorder is safe for concurrent use.
type Recorder struct {
	Store *store.Store

	mu      sync.Mutex
	pending map[store.BucketKey]float64 // seconds
}

// Add counts the seconds of one frame, for the lowest posture and for the most urgent care state among people.
func (r *Recorder) Add(cameraKey string, now time.Time, seconds float64, people []camera.Person) {
	start := now.Truncate(store.BucketDuration).UTC()
	r.addSeconds(store.BucketKey{Start: start, Camera: cameraKey, State: cmp.Or(string(camera.LowestPosture(people)), "empty")}, seconds)
	r.addSeconds(store.BucketKey{Start: start, Camera: cameraKey, State: store.CarePrefix + string(camera.SummarizeCare(people))}, seconds)
}

func (r *Recorder) addSeconds(key store.BucketKey, seconds float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending == nil {
		r.pending = map[store.BucketKey]float64{}
	}
	r.pending[key] += seconds
}

// Flush stores the whole seconds, or keeps them for the next time. The rounding error stays with a current bucket.
func (r *Recorder) Flush(ctx context.Context) error {
	wholeSeconds := map[store.BucketKey]int{}
	r.mu.Lock()
	for key, seconds := range r.pending {
		if rounded := math.Round(seconds); rounded > 0 {
			wholeSeconds[key], r.pending[key] = int(rounded), seconds-rounded
		} else if time.Since(key.Start).Abs() > store.BucketDuration {
			delete(r.pending, key)
		}
	}
	r.mu.Unlock()
	err := r.Store.AddActivity(ctx, wholeSeconds)
	if err != nil {
		for key, seconds := range wholeSeconds {
			r.addSeconds(key, float64(seconds))
		}
	}
	return err
}
