package tflite

import "encoding/binary"

// flatBuffer reads the FlatBuffers encoding. A read outside data returns zeros and sets isCorrupt, where the
// FlatBuffers library would panic.
type flatBuffer struct {
	data      []byte
	isCorrupt bool
}

// readBytes returns size bytes at offset, or nil.
func (b *flatBuffer) readBytes(offset, size int64) []byte {
	if offset < 0 || offset+size > int64(len(b.data)) {
		b.isCorrupt = true
		return nil
	}
	return b.data[offset : offset+size]
}

// readUint returns a little-endian integer of up to 4 bytes.
func (b *flatBuffer) readUint(offset, size int64) int64 {
	var word [4]byte
	copy(word[:], b.readBytes(offset, size))
	return int64(binary.LittleEndian.Uint32(word[:]))
}

// dereference returns the target of the relative offset that is stored at offset.
func (b *flatBuffer) dereference(offset int64) int64 { return offset + b.readUint(offset, 4) }

// table is a record whose fields are addressed by their index in the schema. At offset 0 it has no fields.
type table struct {
	buffer *flatBuffer
	offset int64
}

// findField returns the offset of a field, or 0 if it is absent.
func (t table) findField(index int) int64 {
	if t.offset == 0 {
		return 0
	}
	vtable, entry := t.offset-int64(int32(t.buffer.readUint(t.offset, 4))), 4+2*int64(index)
	if entry < t.buffer.readUint(vtable, 2) {
		if relative := t.buffer.readUint(vtable+entry, 2); relative != 0 {
			return t.offset + relative
		}
	}
	return 0
}

// readByte returns a field of one byte, which defaults to 0.
func (t table) readByte(index int) int {
	if offset := t.findField(index); offset != 0 {
		return int(t.buffer.readUint(offset, 1))
	}
	return 0
}

// readInt returns a 32-bit field, which defaults to 0.
func (t table) readInt(index int) int {
	if offset := t.findField(index); offset != 0 {
		return int(int32(t.buffer.readUint(offset, 4)))
	}
	return 0
}

func (t table) readTable(index int) table {
	if offset := t.findField(index); offset != 0 {
		return table{t.buffer, t.buffer.dereference(offset)}
	}
	return table{t.buffer, 0}
}

// readVector returns the offset and the bytes of a vector's elements.
func (t table) readVector(index int, elementSize int64) (offset int64, data []byte) {
	vector := t.readTable(index).offset
	if vector == 0 {
		return 0, nil
	}
	return vector + 4, t.buffer.readBytes(vector+4, elementSize*t.buffer.readUint(vector, 4))
}

func (t table) readBytes(index int) []byte {
	_, data := t.readVector(index, 1)
	return data
}

func (t table) readInts(index int) []int {
	_, data := t.readVector(index, 4)
	return decodeInts(data)
}

func (t table) readTables(index int) []table {
	offset, data := t.readVector(index, 4)
	tables := make([]table, len(data)/4)
	for i := range tables {
		tables[i] = table{t.buffer, t.buffer.dereference(offset + 4*int64(i))}
	}
	return tables
}

// maxIntCount exceeds the length of every shape, operand list and integer constant that the importer accepts.
const maxIntCount = 16

// decodeInts returns up to maxIntCount 32-bit integers.
func decodeInts(data []byte) []int {
	values := make([]int, min(len(data)/4, maxIntCount))
	for i := range values {
		values[i] = int(int32(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return values
}
