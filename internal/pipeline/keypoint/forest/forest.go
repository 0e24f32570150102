// Package forest is a regression forest in which the cells of a body vote for the positions of its head, torso,
// hands and feet (after Girshick et al. 2011). internal/cmd/trainforest trains it on synthetic bodies alone.
package forest

//go:generate go run ../../../cmd/trainforest -o trees.bin

import (
	_ "embed" // the trees
	"encoding/binary"

	"github.com/stance/stance/internal/pipeline/keypoint/geodesic"
)

// Joint is a part that is voted on. A person who faces the camera has their right hand on the image's left.
type Joint int

// The joints.
const (
	Head Joint = iota
	Torso
	LeftHand
	RightHand
	LeftFoot
	RightFoot
	JointCount
)

// Opposite is the same joint on the other side.
func (j Joint) Opposite() Joint {
	if j < LeftHand {
		return j
	}
	return j ^ 1
}

// A tree is stored as a 16-bit count of splits, the splits, and one leaf more than that. Numbers are little-endian.
//
// A split is the column and row offsets of two cells and a threshold, each a signed byte, then two 16-bit children.
// The second is taken when the first cell's level exceeds the other's by more than the threshold.
// A leaf has, for each joint, a column and a row offset as signed bytes, and a weight.
const (
	SplitSize = 9
	LeafSize  = 3 * int(JointCount)
	// LeafBit marks a child that is a leaf.
	LeafBit = 1 << 15
)

//go:embed trees.bin
var trees []byte

type tree struct{ splits, leaves []byte }

// decodeTree splits the first tree from data.
func decodeTree(data []byte) (t tree, rest []byte) {
	splits := int(binary.LittleEndian.Uint16(data))
	middle := 2 + splits*SplitSize
	end := middle + (splits+1)*LeafSize
	return tree{data[2:middle], data[middle:end]}, data[end:]
}

// voter is a cell and its current node in a tree.
type voter struct {
	cell geodesic.Cell
	node uint16
}

// descend moves the voters to their leaves, and reorders them. With side -1 the body is mirrored.
// All advance one level at a time, so that the processor overlaps their loads.
func (t tree) descend(voters []voter, levels []uint8, side int) {
	for len(voters) > 0 {
		for i := range voters {
			v := &voters[i]
			s := (*[SplitSize]byte)(t.splits[int(v.node)*SplitSize:])
			a := levels[int(v.cell)+side*int(int8(s[0]))+geodesic.Stride*int(int8(s[1]))]
			b := levels[int(v.cell)+side*int(int8(s[2]))+geodesic.Stride*int(int8(s[3]))]
			second := uint(int(int8(s[4]))-int(a)+int(b)) >> 63
			v.node = uint16(binary.LittleEndian.Uint32(s[5:]) >> (second * 16))
		}
		activeCount := 0
		for i, v := range voters {
			voters[i], voters[activeCount] = voters[activeCount], v
			activeCount += int(^v.node >> 15)
		}
		voters = voters[:activeCount]
	}
}
