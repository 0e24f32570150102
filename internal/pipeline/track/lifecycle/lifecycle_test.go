package lifecycle

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/stance/stance/internal/pipeline/state"
)

type testTrack struct {
	Entry
	position float64
}

type testManager = Manager[testTrack, *testTrack]

var testParams = Params{TentativeTimeout: 0.2, BorderTimeout: 0.5, LostTimeout: 3, SplitDelay: 1}

func publishAll(m *testManager) *state.Tracks {
	return m.Publish(func(*testTrack) bool { return true })
}

func assertEvents(t *testing.T, m *testManager, expected string) {
	t.Helper()
	var actual []string
	for _, e := range publishAll(m).Events {
		actual = append(actual, fmt.Sprint(e.Type, " ", e.Person, " ", e.Other))
	}
	if fmt.Sprint(actual) != expected {
		t.Errorf("at %v s: got events %v, expected %v", m.now, actual, expected)
	}
}

func TestTimeoutDependsOnRetention(t *testing.T) {
	for _, c := range []struct {
		confirmed bool
		retention Retention
		timeout   float64
	}{{false, Normal, 0.2}, {false, AtBorder, 0.2}, {true, AtBorder, 0.5}, {true, Normal, 3}, {true, Pinned, math.Inf(1)}} {
		var m testManager
		m.BeginFrame(0, &testParams)
		if track := m.Create(); c.confirmed {
			m.Confirm(track, nil)
		}
		for _, now := range []float64{0.1, 0.3, 0.6, 2.9, 3.1, 1e6} {
			m.BeginFrame(now, &testParams)
			m.RemoveExpired(func(*testTrack) Retention { return c.retention })
			if alive := len(m.Tracks) == 1; alive != (now <= c.timeout) {
				t.Errorf("%+v: alive is %v at %v s", c, alive, now)
			}
		}
	}
}

func TestConfirmReidentifiesNearestLostTrack(t *testing.T) {
	var m testManager
	confirmAt := func(position float64) *testTrack {
		track := m.Create()
		track.position = position
		m.Confirm(track, func(lost *testTrack) float64 { return math.Abs(lost.position - position) })
		return track
	}
	m.BeginFrame(0, &testParams)
	confirmAt(0)
	confirmAt(0.5)
	assertEvents(t, &m, "[enter 1 0 enter 2 0]") // the first is visible, so it is not lost

	m.BeginFrame(1, &testParams)
	if near, far := confirmAt(0.4), confirmAt(5); near.ID != 2 || far.ID != 3 {
		t.Errorf("got IDs %d and %d, expected 2 and 3", near.ID, far.ID)
	}
	m.RemoveExpired(func(*testTrack) Retention { return Normal })
	assertEvents(t, &m, "[enter 3 0]")
}

func TestBriefSeparationEmitsNoSplit(t *testing.T) {
	var m testManager
	m.BeginFrame(0, &testParams)
	m.Confirm(m.Create(), nil)
	m.Confirm(m.Create(), nil)
	for i, step := range []struct {
		inContact bool
		expected  string
	}{{true, "[merge 2 1]"}, {false, "[]"}, {true, "[]"}, {false, "[]"}, {false, "[split 2 1]"}, {false, "[]"}} {
		m.BeginFrame(0.6*float64(i+1), &testParams)
		m.UpdateContacts(func(_, _ *testTrack, _ bool) bool { return step.inContact })
		assertEvents(t, &m, step.expected)
	}
}

func TestPublishedIDsMatchEnterAndLeaveEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m testManager
		present, lastID := map[int]bool{}, 0
		for frame, operation := range rapid.SliceOf(rapid.IntRange(0, 4)).Draw(t, "operations") {
			m.BeginFrame(float64(frame)/2, &testParams)
			m.Create()
			track := m.Tracks[rapid.IntRange(0, len(m.Tracks)-1).Draw(t, "index")]
			switch {
			case operation < 3 && !track.Confirmed():
				track.SeenAt = m.now
				m.Confirm(track, func(*testTrack) float64 { return float64(operation) })
			case operation == 3:
				m.Revoke(track)
			case operation == 4:
				m.Remove(track)
			}
			m.RemoveExpired(func(*testTrack) Retention { return Normal })
			lastID = checkOutput(t, publishAll(&m), present, lastID)
		}
	})
}

// checkOutput applies the events to present, compares it with the people, and returns the last ID that entered.
func checkOutput(t *rapid.T, output *state.Tracks, present map[int]bool, lastID int) int {
	for _, e := range output.Events {
		if e.Type == state.Leave && present[e.Person] {
			delete(present, e.Person)
		} else if lastID++; e.Type == state.Enter && e.Person == lastID {
			present[e.Person] = true
		} else {
			t.Fatalf("unexpected event %+v with IDs %v", e, present)
		}
	}
	for i, person := range output.People {
		if !present[person.ID] || i > 0 && person.ID <= output.People[i-1].ID {
			t.Fatalf("ID %d is published at index %d with IDs %v", person.ID, i, present)
		}
	}
	if len(output.People) != len(present) {
		t.Fatalf("%d people are published with IDs %v", len(output.People), present)
	}
	return lastID
}
