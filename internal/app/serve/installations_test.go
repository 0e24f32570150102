package serve_test

import (
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/output/osc"
	"github.com/stance/stance/internal/output/tuio"
)

// dump is liblo's oscdump, which prints each message as "time address types arguments".
type dump struct {
	*process
	t       *testing.T
	address string
}

func newDump(t *testing.T) dump {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	address := socket.LocalAddr().String()
	must(t, socket.Close())
	_, port, _ := net.SplitHostPort(address)
	d := dump{startProcess(t, "oscdump", "-L", port), t, address}
	conn, err := osc.Dial(address, 0)
	must(t, err)
	defer conn.Close()
	waitUntil(t, "oscdump", func() bool {
		var hello osc.Bundle
		hello.Add("/hello")
		conn.Send(&hello)
		return strings.Contains(d.readOutput(), "/hello")
	})
	return d
}

// waitForMatch returns the numbers that a pattern's groups find.
func (d dump) waitForMatch(pattern string) (numbers []float64) {
	d.t.Helper()
	matches := regexp.MustCompile(pattern)
	waitUntil(d.t, pattern, func() bool { return matches.MatchString(d.readOutput()) })
	for _, group := range matches.FindStringSubmatch(d.readOutput())[1:] {
		n, err := strconv.ParseFloat(group, 64)
		must(d.t, err)
		numbers = append(numbers, n)
	}
	return numbers
}

func TestServeSendsTUIOAndOSC(t *testing.T) {
	t.Parallel()
	cam, d := newCamera(t), newDump(t)
	s := newService(t, "cameras: [{name: Hall, %s, tuio: '%s', osc: '%[2]s', zones: [%s]}]", cam.settings(), d.address, rug).start()
	s.waitForFrames("hall")
	cam.loopSecond.Store(onTheFloor)
	d.waitForMatch(`/stance/event is 1 "fall"`)
	d.waitForMatch(`/stance/zone is 1 "Rug"`)
	d.waitForMatch(`/tuio/2Dblb sifffffffffff "set" 1 `)
	if p := d.waitForMatch(`/stance/person iffffsi 1 (\S+) (\S+) (\S+) (\S+) "lying" 1`); math.Abs(p[0]-0.6) > 0.15 || p[1] < 0.5 || p[2] < p[3]*9/16 {
		t.Errorf("the person on the floor is at %v", p)
	}
	cam.stop()
	d.waitForMatch(`(?s)"fall".*/tuio/2Dcur s "alive"\n.*/stance/count i 0`)
}

func TestAnalyzeSendsTUIOAndOSC(t *testing.T) {
	t.Parallel()
	d, clip := newDump(t), filepath.Join(t.TempDir(), "fall.h264")
	must(t, os.WriteFile(clip, fallClip(), 0o600))
	short := clip + ".y4m"
	must(t, exec.Command("ffmpeg", "-i", clip, "-t", "4", short).Run())
	must(t, exec.Command(program, "analyze", short, "--tuio", d.address, "--osc", d.address).Run())
	d.waitForMatch(`/stance/event is 1 "enter"`)
	d.waitForMatch(`/tuio/2Dcur ss "source" "stance"\n.* si "alive" 1\n.* sifffff "set" 1 \S+ \S+ 0\.[1-3]\d+ .*\n.* si "fseq"`) // walking to the right
}

func TestTUIOSplitsLargeBundles(t *testing.T) {
	t.Parallel()
	const crowd = 40
	d := newDump(t)
	sender, err := tuio.NewSender(d.address, tuio.Feet)
	must(t, err)
	defer sender.Close()
	r := &stance.Result{}
	r.Size.X, r.Size.Y = 1000, 500
	for id := 1; id <= crowd; id++ {
		r.People = append(r.People, stance.Person{ID: id, Box: stance.Box{10 * id, 100, 100, 300}})
	}
	sender.Send(r)
	d.waitForMatch(`/tuio/2Dcur sifffff "set" 40 0.450000 0.800000 `)
	d.waitForMatch(`/tuio/2Dblb sifffffffffff "set" 40 0.450000 0.500000 0.000000 0.100000 0.600000 .*\n.*"fseq"`)
	count := func(text string) int { return strings.Count(d.readOutput(), text) }
	if bundles := count(`"fseq"`); bundles < 4 || count(" s"+strings.Repeat("i", crowd)+` "alive"`) != bundles || count(`"set"`) != 2*crowd {
		t.Errorf("oscdump got:\n%s", d.readOutput())
	}
}
