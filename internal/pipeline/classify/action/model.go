package action

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// Classifier names a classification algorithm.
type Classifier string

// The classifiers. The last three are the nearest neighbor, by that distance.
const (
	Tree      Classifier = "c4.5"
	Bayes     Classifier = "bayes"
	Manhattan Classifier = "manhattan"
	Euclidean Classifier = "euclidean"
	Chebyshev Classifier = "chebyshev"
)

// Method is a classifier and its feature set.
type Method struct {
	Classifier Classifier
	Features   Features
}

// Model is a trained set of poses. It never changes, so goroutines may share it.
type Model struct {
	Method
	// Labels are sorted. A class is an index into them, or their number for "no pose".
	Labels []string
	// Depth is set when the model needs depth, and Closeup when it is for that view.
	Depth, Closeup bool
	// Ranges has each class's minimum and maximum features.
	Ranges [][2]Vector

	Tree      tree              `json:",omitempty"`
	Bayes     bayes             `json:",omitempty"`
	Neighbors *nearestNeighbors `json:"Neighbours,omitempty"`

	// Keypoints classifies the people who have keypoints, with the same Labels. It is nil in a model that was
	// trained with depth or without the detector, and in version 1.
	Keypoints *Model `json:",omitempty"`

	fromKeypoints bool // set during the training of Keypoints
}

// PreferredMethod is the method that the model uses when the detector is available.
func (m *Model) PreferredMethod() Method { return cmp.Or(m.Keypoints, m).Method }

// fit returns a copy of m with the classifier trained on set.
func (m Model) fit(set *dataset, classifier Classifier) *Model {
	switch m.Classifier = classifier; classifier {
	case Tree:
		m.Tree = newTree(set)
	case Bayes:
		m.Bayes = newBayes(set)
	default:
		m.Neighbors = newNearestNeighbors(set)
	}
	empty := [2]Vector{Vector(bytes.Repeat([]byte{math.MaxUint8}, len(Vector{})))}
	m.Ranges = slices.Repeat([][2]Vector{empty}, set.classCount)
	for i, class := range set.classes {
		r := &m.Ranges[class]
		for k, v := range &set.vectors[i] {
			r[0][k], r[1][k] = min(r[0][k], v), max(r[1][k], v)
		}
	}
	return &m
}

// classify returns the class of a frame. A frame far outside the range of that class's samples has no pose.
func (m *Model) classify(v Vector) int {
	m.Features.maskVector(&v, m.Depth)
	var class int
	switch m.Classifier {
	case Tree:
		class = int(m.Tree.classify(&v))
	case Bayes:
		class = int(m.Bayes.classify(&v))
	default:
		class = m.Neighbors.classify(&v, m.Classifier, len(m.Labels))
	}
	r, excess := &m.Ranges[class], 0
	for k, value := range v[coverageStart:historyStart] {
		excess = max(excess, int(r[0][coverageStart+k])-int(value), int(value)-int(r[1][coverageStart+k]))
	}
	if excess > params.MaxRangeExcess {
		return len(m.Labels)
	}
	return class
}

// A model file is one line with the format's version and the CRC-32 of the rest, which is the Model as JSON.
// The version also stands for the features: raise it when they change. Version 1 lacks Model.Keypoints.
const (
	header      = "stance poses %d %08x\n"
	version     = 2
	maxFileSize = 16 << 20
)

// Write stores the model.
func (m *Model) Write(w io.Writer) error {
	text, err := json.Marshal(m)
	if err == nil {
		_, err = fmt.Fprintf(w, header+"%s", version, crc32.ChecksumIEEE(text), text)
	}
	return err
}

// Read loads a model that Write has stored.
func Read(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize))
	if err != nil {
		return nil, err
	}
	line, text, _ := bytes.Cut(data, []byte("\n"))
	var fileVersion, sum uint32
	if _, err := fmt.Sscanf(string(line)+"\n", header, &fileVersion, &sum); err != nil {
		return nil, errors.New("not a pose model: the header that stance train writes is missing")
	}
	if fileVersion < 1 || fileVersion > version {
		return nil, fmt.Errorf("the pose model has version %d, and this program reads versions 1 to %d: update stance, or retrain the model", fileVersion, version)
	}
	m := new(Model)
	if crc32.ChecksumIEEE(text) != sum || json.Unmarshal(text, m) != nil || !m.prepare() {
		return nil, errors.New("the pose model is damaged or truncated: copy it again, or retrain it")
	}
	return m, nil
}

// prepare builds the derived fields after decoding, and reports whether the model is valid.
func (m *Model) prepare() bool {
	classes := len(m.Labels) + 1
	if classes > maxLabels+1 || len(m.Ranges) != classes || !slices.Contains(AllFeatures, m.Features) || !slices.Contains(Classifiers, m.Classifier) {
		return false
	}
	if k := m.Keypoints; k != nil && (k.Keypoints != nil || !slices.Equal(k.Labels, m.Labels) || !k.prepare()) {
		return false
	}
	switch m.Classifier {
	case Tree:
		return m.Tree.isValid(classes)
	case Bayes:
		return m.Bayes.isValid(classes)
	default:
		return m.Neighbors != nil && m.Neighbors.prepare(classes)
	}
}
