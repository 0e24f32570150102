package netstream

import (
	"maps"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/pion/rtp"
)

// maxAccessUnitSize is in bytes. A larger access unit is truncated.
const maxAccessUnitSize = 16 << 20

// naluInfo classifies a NAL unit of H.264 or H.265.
type naluInfo struct {
	naluType       int
	isSlice        bool
	isFirstSlice   bool // of its picture
	isEntryPoint   bool // decoding can start at its access unit
	isParameterSet bool
}

func classifyH264(nalu []byte) naluInfo {
	const recoveryPointSEI = 6 // streams with intra refresh or open GOPs have it in place of IDR pictures
	t := h264.NALUType(nalu[0] & 0x1f)
	info := naluInfo{naluType: int(t), isSlice: t >= h264.NALUTypeNonIDR && t <= h264.NALUTypeIDR}
	info.isFirstSlice = info.isSlice && len(nalu) > 1 && nalu[1]&0x80 != 0 // first_mb_in_slice is 0
	info.isEntryPoint = t == h264.NALUTypeIDR || t == h264.NALUTypeSEI && len(nalu) > 1 && nalu[1] == recoveryPointSEI
	info.isParameterSet = t == h264.NALUTypeSPS || t == h264.NALUTypePPS
	return info
}

func classifyH265(nalu []byte) naluInfo {
	t := h265.NALUType(nalu[0] >> 1 & 0x3f)
	info := naluInfo{naluType: int(t), isSlice: t < h265.NALUType_VPS_NUT}
	info.isFirstSlice = info.isSlice && len(nalu) > 2 && nalu[2]&0x80 != 0 // first_slice_segment_in_pic_flag
	info.isEntryPoint = t >= h265.NALUType_BLA_W_LP && t <= h265.NALUType_CRA_NUT
	info.isParameterSet = t >= h265.NALUType_VPS_NUT && t <= h265.NALUType_PPS_NUT
	return info
}

// accessUnitAssembler groups NAL units into frames in Annex B format. gortsplib's decoders do so too, but return
// no timestamp, split a frame at a misplaced marker bit, and lag by a frame after a lost one.
type accessUnitAssembler struct {
	decode        func(*rtp.Packet) ([][]byte, error)
	classify      func(nalu []byte) naluInfo
	parameterSets map[int][]byte // the latest of each type; nil once they have been emitted
	ignoreMarker  bool           // the camera sets the marker bit before the end of a frame

	current                         frame
	hasSlice, isEntry, isIncomplete bool
	emittedTimestamp                uint32
}

// newAccessUnitAssembler takes the parameter sets of the session description, which may be nil.
func newAccessUnitAssembler(decode func(*rtp.Packet) ([][]byte, error), classify func([]byte) naluInfo, parameterSets ...[]byte) *accessUnitAssembler {
	a := &accessUnitAssembler{decode: decode, classify: classify, parameterSets: map[int][]byte{}}
	for _, nalu := range parameterSets {
		if len(nalu) > 0 {
			a.parameterSets[classify(nalu).naluType] = nalu
		}
	}
	return a
}

func (a *accessUnitAssembler) depacketize(packet *rtp.Packet, afterLoss bool, emit func(frame)) {
	a.isIncomplete = a.isIncomplete || afterLoss && a.hasSlice
	if packet.Timestamp != a.current.timestamp {
		a.flush(emit)
	}
	a.current.timestamp = packet.Timestamp
	marked := *packet
	marked.Marker = true          // so that decode returns each NAL unit as soon as it is complete
	nalus, _ := a.decode(&marked) // none for a fragment or an invalid packet
	for _, nalu := range nalus {
		if len(nalu) > 0 {
			a.add(nalu, afterLoss)
		}
	}
	if packet.Marker && !a.ignoreMarker {
		a.flush(emit)
	}
}

func (a *accessUnitAssembler) add(nalu []byte, afterLoss bool) {
	info := a.classify(nalu)
	if info.isParameterSet && a.parameterSets != nil {
		a.parameterSets[info.naluType] = nalu
	}
	if info.isSlice && !info.isFirstSlice && !a.hasSlice {
		a.isIncomplete = true
		a.ignoreMarker = a.ignoreMarker || !afterLoss && a.current.timestamp == a.emittedTimestamp
	}
	if len(a.current.data)+len(nalu) > maxAccessUnitSize {
		a.isIncomplete = true
		return
	}
	a.hasSlice, a.isEntry = a.hasSlice || info.isSlice, a.isEntry || info.isEntryPoint
	a.current.data = appendNALU(a.current.data, nalu)
}

// flush emits the current frame. NAL units without a slice are kept for the next frame.
func (a *accessUnitAssembler) flush(emit func(frame)) {
	if !a.hasSlice {
		return
	}
	f := a.current
	f.isKey = a.isEntry && !a.isIncomplete
	if f.isKey && a.parameterSets != nil {
		var prefix []byte
		for _, naluType := range slices.Sorted(maps.Keys(a.parameterSets)) {
			prefix = appendNALU(prefix, a.parameterSets[naluType])
		}
		f.data, a.parameterSets = append(prefix, f.data...), nil
	}
	a.current.data, a.emittedTimestamp = nil, f.timestamp
	a.hasSlice, a.isEntry, a.isIncomplete = false, false, false
	emit(f)
}

func appendNALU(dst, nalu []byte) []byte {
	return append(append(slices.Grow(dst, 4+len(nalu)), 0, 0, 0, 1), nalu...)
}
