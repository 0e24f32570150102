package tflite

import (
	"encoding/binary"
	"math"

	"github.com/stance/stance/internal/nn"
)

// Values of the schema's TensorType.
const (
	typeFloat32 = 0
	typeFloat16 = 1
	typeInt32   = 2
)

// readData returns the type and the bytes of a constant tensor.
func (im *importer) readData(index int) (elementType int, data []byte) {
	if source, ok := im.dequantized[index]; ok {
		index = source
	}
	tensor := im.getTable("tensor", im.tensors, index)
	data = im.getTable("buffer", im.buffers, tensor.readInt(tensorBuffer)).readBytes(bufferData)
	im.weightBudget -= len(data)
	im.require(im.weightBudget >= 0, "the constants of all operators must not exceed twice the file's size")
	im.require(len(data) > 0 && tensor.findField(tensorSparsity) == 0, "tensor %d must be a dense constant", index)
	return tensor.readByte(tensorType), data
}

// readInts returns the count values of an int32 constant.
func (im *importer) readInts(index, count int) []int {
	elementType, data := im.readData(index)
	if im.require(elementType == typeInt32 && len(data) == 4*count, "tensor %d must have %d int32 values", index, count) {
		return decodeInts(data)
	}
	return make([]int, count)
}

// readWeights returns a float constant, transposed from rowCount rows to as many columns. Index -1 gives an empty one.
func (im *importer) readWeights(index, rowCount int) (weights nn.Constant) {
	if index == -1 {
		return weights
	}
	switch elementType, data := im.readData(index); {
	case elementType == typeFloat16 && len(data)/2%rowCount == 0 && len(data)%2 == 0:
		halves := make([]byte, len(data))
		forEachTransposed(len(data)/2, rowCount, func(dst, src int) { *(*[2]byte)(halves[2*dst:]) = [2]byte(data[2*src:]) })
		weights = nn.Float16s(halves)
	case elementType == typeFloat32 && len(data)/4%rowCount == 0 && len(data)%4 == 0:
		floats := make([]float32, len(data)/4)
		forEachTransposed(len(floats), rowCount, func(dst, src int) {
			floats[dst] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*src:]))
		})
		weights = nn.Float32s(floats)
	default:
		im.require(false, "tensor %d must have %d rows of float16 or float32, got %d bytes of type %d", index, rowCount, len(data), elementType)
	}
	im.require(weights.IsFinite(), "tensor %d has a value that is not finite", index)
	return weights
}

// forEachTransposed calls visit with each element's index in the transpose of a matrix, and in the matrix.
func forEachTransposed(count, rowCount int, visit func(dst, src int)) {
	columnCount := count / rowCount
	for column := range columnCount {
		for row := range rowCount {
			visit(column*rowCount+row, row*columnCount+column)
		}
	}
}
