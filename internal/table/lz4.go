package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Of the LZ4 frame format.
const (
	frameHeader = "\x04\x22\x4d\x18\x60\x40\x82" // independent blocks of up to 64 KiB, without checksums
	blockBytes  = 64 << 10
	storedBlock = 1 << 31 // marks the length of a block that is not compressed
	leastMatch  = 4
	plainTail   = 12 // no match may start in a block's last bytes
	nibble      = 15 // a length from here on goes on in further bytes
)

// appendFrame compresses a column's bytes as an LZ4 frame. It looks for matches only one value, of width bytes, back. That is
// where a column has most of them, and a general compressor would spend more time on finding the others than the simulation takes.
func appendFrame(dst, src []byte, width int) []byte {
	dst = append(dst, frameHeader...)
	for len(src) > 0 {
		block, head := src[:min(len(src), blockBytes)], len(dst)
		if dst = append(dst, 0, 0, 0, 0); promising(dst, block, width) {
			dst = appendBlock(dst, block, width)
		}
		length := uint32(len(dst) - head - 4)
		if length == 0 || int(length) >= len(block) {
			dst, length = append(dst[:head+4], block...), uint32(len(block))|storedBlock
		}
		binary.LittleEndian.PutUint32(dst[head:], length)
		src = src[len(block):]
	}
	return append(dst, 0, 0, 0, 0)
}

// promising reports whether a sample from the middle of a block shrinks by a quarter. It borrows the room behind dst.
func promising(dst, block []byte, width int) bool {
	const sample = 512
	if len(block) < 4*(sample+width) {
		return true
	}
	return len(appendBlock(dst[len(dst):], block[len(block)/2:][:sample+width], width)) <= width+sample*3/4
}

func appendBlock(dst, src []byte, width int) []byte {
	plain, same, end := 0, width, len(src)-plainTail // where the bytes not yet written start, and those that repeat
	if end > width && !repeats(src, width) {
		next, earlier := src[width:end], src
		for ; len(next) >= 8 && len(earlier) >= 8; next, earlier = next[8:], earlier[8:] {
			differ := binary.LittleEndian.Uint64(next) ^ binary.LittleEndian.Uint64(earlier)
			if differ == 0 {
				continue
			}
			at := end - len(next)
			if stop := at + bits.TrailingZeros64(differ)>>3; stop-same >= worthMatch {
				dst, plain = appendMatch(dst, src[plain:same], stop-same, width), stop
			}
			same = at + (bits.Len64(differ)+7)>>3
		}
		end -= len(next)
	}
	if end-same >= leastMatch {
		dst, plain = appendMatch(dst, src[plain:same], end-same, width), end
	}
	return appendPlain(dst, src[plain:], 0)
}

// worthMatch is the shortest match that saves enough for its time.
const worthMatch = 6

// repeats reports whether data is one value of width bytes over and over.
func repeats(data []byte, width int) bool {
	return len(data) <= width || bytes.Equal(data[width:], data[:len(data)-width])
}

// appendMatch writes a sequence: bytes as they are, and then length bytes that repeat those at a distance.
func appendMatch(dst, plain []byte, length, distance int) []byte {
	length -= leastMatch
	dst = append(appendPlain(dst, plain, byte(min(length, nibble))), byte(distance), byte(distance>>8))
	return appendLength(dst, length)
}

func appendPlain(dst, plain []byte, matchNibble byte) []byte {
	dst = append(dst, byte(min(len(plain), nibble))<<4|matchNibble)
	return append(appendLength(dst, len(plain)), plain...)
}

// appendLength writes what a length has beyond its nibble.
func appendLength(dst []byte, length int) []byte {
	for length -= nibble; length >= 0; length -= 255 {
		dst = append(dst, byte(min(length, 255)))
	}
	return dst
}
