package osc

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/geom"
)

// A camera's view of a floor of 4 m by 3 m, with the near edge at the bottom.
var trapezoid = []FloorPoint{
	{[2]float64{0.1, 0.9}, [2]float64{0, 0}}, {[2]float64{0.9, 0.9}, [2]float64{4, 0}},
	{[2]float64{0.7, 0.5}, [2]float64{4, 3}}, {[2]float64{0.3, 0.5}, [2]float64{0, 3}},
}

// sendAndReceive returns the numeric arguments of the messages for results, by address.
func sendAndReceive(t *testing.T, options Options, results ...stance.Result) map[string][][]float64 {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	sender, err := NewSender(socket.LocalAddr().String(), options)
	if err != nil {
		t.Fatal(err)
	}
	for i := range results {
		sender.Send(&results[i])
	}
	_ = sender.Close()
	_ = socket.SetReadDeadline(time.Now().Add(time.Minute))
	messages := map[string][][]float64{}
	for datagram := make([]byte, 1<<16); len(messages["/stance/count"]) <= len(results); {
		n, _, err := socket.ReadFrom(datagram)
		if err != nil || n > MaxBundle {
			t.Fatalf("a datagram of %d bytes: %v", n, err)
		}
		for rest := datagram[len(header):n]; len(rest) > 0; rest = rest[4+binary.BigEndian.Uint32(rest):] {
			address, numbers := decodeMessage(rest[4:])
			messages[address] = append(messages[address], numbers)
		}
	}
	return messages
}

func decodeMessage(data []byte) (address string, numbers []float64) {
	readString := func() string {
		text := string(data[:slices.Index(data, 0)])
		data = data[len(text)/4*4+4:]
		return text
	}
	address = readString()
	for _, tag := range readString()[1:] {
		switch tag {
		case 's':
			readString()
		case 'i':
			numbers, data = append(numbers, float64(binary.BigEndian.Uint32(data))), data[4:]
		case 'f':
			numbers, data = append(numbers, float64(math.Float32frombits(binary.BigEndian.Uint32(data)))), data[4:]
		}
	}
	return address, numbers
}

func checkClose(t *testing.T, name string, got []float64, expected ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, expected, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
		t.Errorf("%s: got %v, expected %v", name, got, expected)
	}
}

func TestSenderCarriesKeypointsLandmarksAndFloorPosition(t *testing.T) {
	p := stance.Person{ID: 7, Box: stance.Box{450, 50, 100, 200}, Keypoints: make([]stance.Keypoint, 17)}
	p.Keypoints[1] = stance.Keypoint{X: 250, Y: 100, Score: 0.5}
	for i := range 468 {
		p.Landmarks.Face = append(p.Landmarks.Face, stance.Landmark{X: float64(i), Y: 50, Z: -10, Score: 1})
	}
	messages := sendAndReceive(t, Options{Floor: trapezoid}, stance.Result{Frame: 1, Size: image.Pt(1000, 500), People: []stance.Person{p}})
	checkClose(t, "keypoints", messages["/stance/keypoints"][0][:7], 7, 0, 0, 0, 0.25, 0.2, 0.5)
	checkClose(t, "floor", messages["/stance/floor"][0], 7, 2, 3)
	face := messages["/stance/landmarks/face"]
	if len(face) != 9 || len(face[8]) != 2+4*52 || messages["/stance/landmarks/left_hand"] != nil {
		t.Fatalf("%d messages for the face, expected 9 full ones and none for a hand", len(face))
	}
	checkClose(t, "face", face[8][:6], 7, 416, 0.416, 0.1, -0.01, 1)
}

func TestSmoothingRestartsAfterAGapAndCanBeDisabled(t *testing.T) {
	var results []stance.Result
	for i, x := range []float64{100, 102, 0, 300} {
		p := stance.Person{ID: 1}
		if x != 0 {
			p.Landmarks.LeftHand = slices.Repeat([]stance.Landmark{{X: x}}, 21)
		}
		results = append(results, stance.Result{Time: float64(i) / 30, Size: image.Pt(1000, 500), People: []stance.Person{p}})
	}
	smoothed := sendAndReceive(t, Options{}, results...)["/stance/landmarks/left_hand"]
	if x := smoothed[1][2]; x <= 0.1 || x >= 0.101 {
		t.Errorf("a step from 0.1 to 0.102 gave %v", x)
	}
	checkClose(t, "after the gap", smoothed[2][2:3], 0.3)
	checkClose(t, "disabled", sendAndReceive(t, Options{MinCutoff: new(0.0)}, results...)["/stance/landmarks/left_hand"][1][2:3], 0.102)
}

func TestOneEuroFilterRemovesJitterWithLittleLag(t *testing.T) {
	const dt, noise, speed = 1.0 / 30, 0.002, 0.5
	params, random := new(Options).filterParams(), rand.New(rand.NewPCG(1, 2))
	var still, moving oneEuroFilter
	var sumSquares, lag float64
	for i := range 300 {
		sumSquares += math.Pow(still.update(params, noise*random.NormFloat64(), dt), 2)
		x := speed * dt * float64(i)
		lag = (x - moving.update(params, x, dt)) / speed
	}
	if rms := math.Sqrt(sumSquares / 300); rms > noise/2 || lag > 0.014 {
		t.Errorf("jitter %v from %v, and a lag of %v s", rms, noise, lag)
	}
}

func TestHomographyInvertsAPinholeCamera(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		height, tilt := rapid.Float64Range(2, 3).Draw(t, "height"), rapid.Float64Range(0.3, 0.9).Draw(t, "tilt")
		toImage := func(x, y float64) [2]float64 {
			sin, cos := math.Sincos(tilt)
			depth := y*cos + height*sin
			return [2]float64{0.5 + 0.5*x/depth, 0.5 + 0.5*(height*cos-y*sin)/depth}
		}
		var points []FloorPoint
		for _, p := range rapid.Permutation([][2]float64{{-1, 3}, {1, 3}, {1.5, 6}, {-1, 5}}).Draw(t, "order") {
			points = append(points, FloorPoint{toImage(p[0], p[1]), p})
		}
		m, err := newHomography(points)
		if err != nil {
			t.Fatal(err)
		}
		expected := geom.Point{X: rapid.Float64Range(-3, 3).Draw(t, "x"), Y: rapid.Float64Range(1, 20).Draw(t, "y")}
		if got, ok := m.project(toPoint(toImage(expected.X, expected.Y))); !ok || got.Dist(expected) > 1e-6 {
			t.Fatalf("got %v, expected %v", got, expected)
		}
		if _, ok := m.project(geom.Point{X: 0.5, Y: 0.49 - 0.5*math.Tan(tilt)}); ok {
			t.Fatal("a point above the horizon has a position")
		}
	})
}

func TestCheckRejectsInvalidOptions(t *testing.T) {
	withPoint := func(index int, point FloorPoint) Options {
		return Options{Floor: slices.Replace(slices.Clone(trapezoid), index, index+1, point)}
	}
	for expected, options := range map[string]Options{
		"not negative":    {Beta: new(-1.0)},
		"needs 4 points":  {Floor: trapezoid[:3]},
		"fractions":       withPoint(0, FloorPoint{Image: [2]float64{64, 432}}),
		"collinear":       withPoint(2, FloorPoint{[2]float64{0.7, 0.5}, [2]float64{8, 0}}),
		"different order": withPoint(2, FloorPoint{[2]float64{0.7, 0.5}, [2]float64{-4, 3}}),
	} {
		if err := options.Check(); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestContourOutlinesTheLargestComponent(t *testing.T) {
	ringAndSpeck := []image.Rectangle{
		image.Rect(30, 0, 32, 2), image.Rect(0, 5, 20, 10), image.Rect(0, 10, 5, 35), image.Rect(15, 10, 20, 35), image.Rect(0, 35, 20, 40),
	}
	var tracer contourTracer
	got := tracer.extract(slices.Values(ringAndSpeck), image.Pt(40, 40))
	if expected := []image.Point{{20, 5}, {20, 40}, {0, 40}, {0, 5}}; !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func TestContourOfAnyMaskIsBoundedAndOnItsEdge(t *testing.T) {
	var tracer contourTracer
	rapid.Check(t, func(t *rapid.T) {
		coordinate := rapid.IntRange(0, 59)
		rects := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) image.Rectangle {
			r := image.Rect(coordinate.Draw(t, "x0"), coordinate.Draw(t, "y0"), coordinate.Draw(t, "x1"), coordinate.Draw(t, "y1"))
			r.Max = r.Max.Add(image.Pt(1, 1))
			return r
		}), 1, 30).Draw(t, "rects")
		contour := tracer.extract(slices.Values(rects), image.Pt(60, 60))
		if len(contour) == 0 || len(contour) > maxContourPoints {
			t.Fatalf("%d points", len(contour))
		}
		for _, corner := range contour {
			insideCount := 0
			for x, y := range geom.Points(image.Rect(-1, -1, 1, 1).Add(corner)) {
				if slices.ContainsFunc(rects, image.Pt(x, y).In) {
					insideCount++
				}
			}
			if insideCount%4 == 0 {
				t.Fatalf("%v is not on the edge", corner)
			}
		}
	})
}
