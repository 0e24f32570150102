package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/stance/stance"
	"github.com/stance/stance/internal/fileio/tempfile"
	"github.com/stance/stance/internal/output"
	"github.com/stance/stance/internal/output/skeleton"
	"github.com/stance/stance/video"
)

// A .pose file (version 0.2, little-endian) is a header, the frame rate, the frame count and the person count,
// then the float32 arrays coordinates[frame][person][point][3] and confidence[frame][person][point].
// The counts are known only at the end, so frames are spooled to a temporary file and copied once for each array.
const (
	poseVersion         = 0.2
	posePointCount      = 33 + 468 + 2*21
	poseCoordinateBytes = 4 * 3 * posePointCount
	posePersonBytes     = poseCoordinateBytes + 4*posePointCount
)

type poseComponent struct {
	name string
	*skeleton.Topology
	points []stance.Landmark
	color  [3]int
}

func listPoseComponents(l *stance.Landmarks) [4]poseComponent {
	return [...]poseComponent{
		{"POSE_LANDMARKS", &skeleton.Body, l.Body, [3]int{255, 0, 0}},
		{"FACE_LANDMARKS", &skeleton.Face, l.Face, [3]int{128, 0, 0}},
		{"LEFT_HAND_LANDMARKS", &skeleton.Hand, l.LeftHand, [3]int{255, 150, 40}},
		{"RIGHT_HAND_LANDMARKS", &skeleton.Hand, l.RightHand, [3]int{0, 160, 90}},
	}
}

// personSlot is one index of the person dimension. It is reused after its person leaves.
type personSlot struct {
	index, personID, frameCount int
}

type poseFileWriter struct {
	out        bufferedFile
	info       video.Info
	spoolFile  *os.File
	spool      *bufio.Writer // for each frame, a uint16 count, then a uint16 slot and posePersonBytes for each person
	slots      []personSlot
	frameCount int
	lastTime   float64
	record     []byte
}

// NewPoseFile returns a Writer of the landmarks in the format of the pose-format library.
// It keeps a temporary file in spoolDir until Close.
func NewPoseFile(out io.WriteCloser, info video.Info, spoolDir string) (output.Writer, error) {
	file, err := tempfile.Create(spoolDir, "", 0o600)
	if err != nil {
		return nil, err
	}
	return &poseFileWriter{out: newBufferedFile(out), info: info, spoolFile: file, spool: bufio.NewWriterSize(file, 64<<10)}, nil
}

func (w *poseFileWriter) Write(_ video.Frame, r *stance.Result) error {
	w.frameCount, w.lastTime = w.frameCount+1, r.Time
	b, personCount := appendUint16s(w.record[:0], 0), 0
	for i := range r.People {
		if p := &r.People[i]; !p.Landmarks.IsZero() {
			b = appendPosePerson(appendUint16s(b, w.assignSlot(p.ID, r.People)), &p.Landmarks, float64(r.Size.X))
			personCount++
		}
	}
	binary.LittleEndian.PutUint16(b, uint16(personCount))
	w.record = b
	_, err := w.spool.Write(b)
	return err
}

// assignSlot returns the slot that id already has, or else the first one whose person is not among people.
func (w *poseFileWriter) assignSlot(id int, people []stance.Person) int {
	i := slices.IndexFunc(w.slots, func(s personSlot) bool { return s.personID == id })
	if i < 0 {
		i = slices.IndexFunc(w.slots, func(s personSlot) bool {
			return !slices.ContainsFunc(people, func(p stance.Person) bool { return p.ID == s.personID })
		})
	}
	if i < 0 {
		i, w.slots = len(w.slots), append(w.slots, personSlot{index: len(w.slots)})
	}
	w.slots[i].personID = id
	w.slots[i].frameCount++
	return i
}

// appendPosePerson divides z by the frame width, as pose-format's own Holistic estimator leaves it.
func appendPosePerson(b []byte, l *stance.Landmarks, width float64) []byte {
	components := listPoseComponents(l)
	for _, c := range components {
		for _, p := range c.points {
			b = appendFloat32s(b, p.X, p.Y, p.Z/width)
		}
		b = append(b, make([]byte, 4*3*(len(c.Names)-len(c.points)))...)
	}
	for _, c := range components {
		for _, p := range c.points {
			b = appendFloat32s(b, p.Score)
		}
		b = append(b, make([]byte, 4*(len(c.Names)-len(c.points)))...)
	}
	return b
}

func (w *poseFileWriter) Close() error {
	defer tempfile.Discard(w.spoolFile)
	// Most tools read only person 0, so that is the slot with the most frames.
	slices.SortStableFunc(w.slots, func(a, b personSlot) int { return cmp.Compare(b.frameCount, a.frameCount) })
	if len(w.slots) == 0 {
		w.slots = []personSlot{{}}
	}
	_, _ = w.out.Write(w.buildHeader())
	return cmp.Or(w.spool.Flush(), w.copyArray(0, poseCoordinateBytes), w.copyArray(poseCoordinateBytes, posePersonBytes), w.out.Close())
}

func (w *poseFileWriter) buildHeader() []byte {
	components := listPoseComponents(new(stance.Landmarks))
	b := appendUint16s(appendFloat32s(nil, poseVersion), w.info.Size.X, w.info.Size.Y, 0, len(components))
	for _, c := range components {
		edges := c.Edges()
		b = appendUint16s(appendString(appendString(b, c.name), "XYZC"), len(c.Names), len(edges), 1)
		for _, name := range c.Names {
			b = appendString(b, strings.ToUpper(name))
		}
		for _, edge := range edges {
			b = appendUint16s(b, edge[:]...)
		}
		b = appendUint16s(b, c.color[:]...)
	}
	fps := w.info.FPS
	if meanFPS := float64(w.frameCount-1) / w.lastTime; w.lastTime > 0 && math.Abs(meanFPS-fps) > 0.002*fps {
		fps = meanFPS // a variable-rate video
	}
	return appendUint16s(binary.LittleEndian.AppendUint32(appendFloat32s(b, fps), uint32(w.frameCount)), len(w.slots))
}

// copyArray writes the bytes [from, to) of every spooled person, and zeros for the empty slots.
func (w *poseFileWriter) copyArray(from, to int) error {
	in := bufio.NewReaderSize(io.NewSectionReader(w.spoolFile, 0, math.MaxInt64), 64<<10)
	frame, record := make([]byte, len(w.slots)*(to-from)), make([]byte, 2+posePersonBytes)
	for range w.frameCount {
		clear(frame)
		if _, err := io.ReadFull(in, record[:2]); err != nil {
			return err
		}
		for range binary.LittleEndian.Uint16(record) {
			if _, err := io.ReadFull(in, record); err != nil {
				return err
			}
			position := slices.IndexFunc(w.slots, func(s personSlot) bool { return s.index == int(binary.LittleEndian.Uint16(record)) })
			copy(frame[position*(to-from):], record[2:][from:to])
		}
		if _, err := w.out.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

func appendUint16s(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint16(b, uint16(v))
	}
	return b
}

func appendFloat32s(b []byte, values ...float64) []byte {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v)))
	}
	return b
}

func appendString(b []byte, text string) []byte { return append(appendUint16s(b, len(text)), text...) }
