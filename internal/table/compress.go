package table

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// What follows is LZ4's frame format and its block format.
const (
	frameStart = "\x04\x22\x4d\x18\x60\x40\x82" // the magic; independent blocks of 64 KiB without checksums; a hash of that
	blockBytes = 64 << 10
	storedFlag = 1 << 31 // in the length of a block that is not compressed

	shortestMatch = 4
	longLength    = 15 // from here on, a length takes further bytes
)

// A blockCompressor fills the start of out, which is at least [lz4.CompressBlockBound] long, and returns how much.
type blockCompressor func(block, out []byte) int

// appendFrame appends data as an LZ4 frame.
func appendFrame(out, data []byte, compress blockCompressor) []byte {
	out = append(out, frameStart...)
	for block := range slices.Chunk(data, blockBytes) {
		out = slices.Grow(out, 4+lz4.CompressBlockBound(len(block)))
		start := len(out) + 4
		if length := compress(block, out[start:cap(out)]); length < len(block) {
			out = binary.LittleEndian.AppendUint32(out, uint32(length))[:start+length]
		} else {
			out = append(binary.LittleEndian.AppendUint32(out, uint32(len(block))|storedFlag), block...)
		}
	}
	return binary.LittleEndian.AppendUint32(out, 0)
}

// compressBytes suits any data.
func compressBytes(block, out []byte) int {
	length, _ := lz4.CompressBlock(block, out, nil) // it fails only if out is too short
	return length
}

// compressWords suits numbers of eight bytes, on which it is several times as fast as [compressBytes]. It matches each
// number with an equal one that it remembers, or else with the high bytes of the number before.
func compressWords(block, out []byte) int {
	const hashBits, hashFactor = 10, 0x9e3779b97f4a7c15
	var latest [1 << hashBits]uint16 // by the hash of a number, where it was seen
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(block[at : at+8]) }

	// What is not yet written is literals and then, from match on, bytes that equal those an offset before them.
	written, literals, match, offset := 0, 0, 8, 8
	end := (len(block) - 16) &^ 7 // a block must end in literals
	for at := 8; at < end; at += 8 {
		value := word(at)
		difference := value ^ word(at-offset)
		if difference == 0 {
			continue
		}
		matchEnd := at + bits.TrailingZeros64(difference)>>3
		if length := matchEnd - match; length >= shortestMatch {
			written += putSequence(out[written:], block[literals:], match-literals, offset, length)
			literals = matchEnd
		}
		seen := &latest[value*hashFactor>>(64-hashBits)]
		earlier := int(*seen)
		*seen = uint16(at)
		if word(earlier) != value {
			earlier = at - 8
		}
		offset = at - earlier
		match = max(matchEnd, at+8-bits.LeadingZeros64(value^word(earlier))>>3)
	}
	if length := end - match; length >= shortestMatch {
		written += putSequence(out[written:], block[literals:], match-literals, offset, length)
		literals = end
	}
	return len(appendLiterals(out[:written], block[literals:], 0))
}

// putSequence writes so many literals from the start of data, which has at least 16 bytes, and then a match. It returns
// how many bytes that took.
func putSequence(out, data []byte, literals, offset, length int) int {
	length -= shortestMatch
	if literals < longLength && length < longLength { // as most are; copying too much spares a loop
		out[0] = byte(literals<<4 | length)
		*(*[16]byte)(out[1:]) = [16]byte(data)
		binary.LittleEndian.PutUint16(out[1+literals:], uint16(offset))
		return 3 + literals
	}
	out = appendLiterals(out[:0], data[:literals], length)
	return len(appendRestOfLength(binary.LittleEndian.AppendUint16(out, uint16(offset)), length))
}

// appendLiterals appends a sequence up to its offset.
func appendLiterals(out, literals []byte, matchLength int) []byte {
	out = append(out, byte(min(len(literals), longLength)<<4|min(matchLength, longLength)))
	return append(appendRestOfLength(out, len(literals)), literals...)
}

func appendRestOfLength(out []byte, length int) []byte {
	for rest := length - longLength; rest >= 0; rest -= 255 {
		out = append(out, byte(min(rest, 255)))
	}
	return out
}
