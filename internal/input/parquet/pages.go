package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxPageBytes bounds what is in memory at once: the dictionary and the largest page of every column, unpacked.
const maxPageBytes = 1 << 30

const maxHeaderBytes = 1 << 20

var errTooLarge = fmt.Errorf("a page of each column together unpack to more than %d GiB", maxPageBytes>>30)

// checkPages unpacks the pages of a group of rows, and refuses one that holds other amounts than it declares.
func checkPages(file io.ReaderAt, group *format.RowGroup, columns []*column) error {
	left := int64(maxPageBytes)
	for _, c := range columns {
		if c.format == nil {
			continue
		}
		chunk := &group.Columns[c.Index()].MetaData
		if codec := c.Compression().CompressionCodec(); codec != chunk.Codec {
			return fmt.Errorf("it changes from %v to %v within a column", codec, chunk.Codec)
		}
		pages := io.NewSectionReader(file, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset),
			chunk.TotalCompressedSize)
		used, err := c.checkChunk(pages, group.NumRows, left)
		if err != nil {
			return err
		}
		left -= used
	}
	return nil
}

// checkChunk returns the most bytes that the pages of one column take in memory.
func (c *column) checkChunk(pages *io.SectionReader, rows, limit int64) (int64, error) {
	var dictionaries, largest int64
	for at := int64(0); rows > 0; {
		header, length, err := readHeader(pages, at)
		if err != nil || header.CompressedPageSize < 0 || int64(header.CompressedPageSize) > pages.Size()-at-length {
			return 0, errDamaged
		}
		values := valuesOf(header)
		size := int64(header.UncompressedPageSize) + values*int64(16+c.fixedBytes())
		switch {
		case values < 0 || header.UncompressedPageSize < 0:
			return 0, errDamaged
		case max(size, int64(header.CompressedPageSize)) > limit-dictionaries:
			return 0, errTooLarge
		}
		packed := make([]byte, header.CompressedPageSize)
		if _, err := io.ReadFull(io.NewSectionReader(pages, at+length, int64(len(packed))), packed); err != nil {
			return 0, errDamaged
		}
		shared, err := c.checkPage(header, packed)
		if err != nil {
			return 0, err
		}
		if header.Type == format.DictionaryPage {
			dictionaries += size + shared
		} else {
			largest, rows = max(largest, size+shared), rows-values
		}
		if dictionaries+largest > limit {
			return 0, errTooLarge
		}
		at += length + int64(len(packed))
	}
	if rows != 0 {
		return 0, errDamaged
	}
	return dictionaries + largest, nil
}

func (c *column) fixedBytes() int {
	if c.Type().Kind() == parquet.FixedLenByteArray {
		return c.Type().Length()
	}
	return 0
}

func readHeader(pages io.ReaderAt, at int64) (header *format.PageHeader, length int64, err error) {
	for window := 256; window <= maxHeaderBytes; window *= 16 {
		data := make([]byte, window)
		n, _ := pages.ReadAt(data, at) // too few bytes fail to decode
		header = new(format.PageHeader)
		n, err = decode(data[:n], header)
		if err == nil {
			return header, int64(n), nil
		}
	}
	return nil, 0, err
}

// valuesOf returns how many values a page declares, or -1.
func valuesOf(header *format.PageHeader) int64 {
	switch header.Type {
	case format.DataPage:
		return int64(header.DataPageHeader.V.NumValues)
	case format.DictionaryPage:
		return int64(header.DictionaryPageHeader.V.NumValues)
	case format.DataPageV2:
		if v2 := header.DataPageHeaderV2.V; v2.NumNulls >= 0 && v2.NumNulls <= v2.NumValues {
			return int64(v2.NumValues)
		}
	}
	return -1
}

// checkPage verifies the counts within a page, and returns the bytes by which its values outgrow it.
func (c *column) checkPage(header *format.PageHeader, packed []byte) (shared int64, err error) {
	codec, size := c.Compression().CompressionCodec(), int(header.UncompressedPageSize)
	var levels, data []byte
	var encoding format.Encoding
	switch header.Type {
	case format.DataPageV2:
		v2 := header.DataPageHeaderV2.V
		end := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
		levels, encoding = packed[v2.RepetitionLevelsByteLength:end], v2.Encoding
		data, err = unpack(codec, packed[end:], size-end)
	case format.DataPage:
		encoding = header.DataPageHeader.V.Encoding
		data, err = unpack(codec, packed, size)
		if err == nil && c.MaxDefinitionLevel() > 0 {
			end := 4 + int(binary.LittleEndian.Uint32(data))
			levels, data = data[4:end], data[end:]
		}
	default:
		encoding = header.DictionaryPageHeader.V.Encoding
		if encoding != format.Plain && encoding != plainDictionary {
			return 0, errDamaged
		}
		data, err = unpack(codec, packed, size)
		if err == nil && valuesOf(header) > 8*int64(len(data)) { // none takes less than a bit
			err = errDamaged
		}
		return 0, err
	}
	if err != nil {
		return 0, err
	}
	return checkCounts(levels, c.MaxDefinitionLevel(), data, encoding, uint64(valuesOf(header)))
}

// unpack returns the bytes of a page, if they are as many as it declares.
func unpack(codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	if codec == format.Uncompressed || len(packed) == 0 && size == 0 && codec != format.Lz4Raw {
		return packed, nil
	}
	const bestLZ4Ratio = 256 // Snappy's is lower
	var stream io.Reader
	var err error
	switch codec {
	case format.Snappy:
		if length, err := snappy.DecodedLen(packed); err != nil || length != size || size > bestLZ4Ratio*len(packed) {
			return nil, errDamaged
		}
		return snappy.Decode(nil, packed)
	case format.Lz4Raw:
		data := make([]byte, min(size, bestLZ4Ratio*len(packed)))
		if n, err := lz4.UncompressBlock(packed, data); err != nil || n != size {
			return nil, errDamaged
		}
		return data, nil
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(packed))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(packed))
	case format.Zstd:
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(128<<20))
		if err == nil {
			defer decoder.Close()
		}
		stream = decoder
	default:
		return nil, fmt.Errorf("it is packed by %v, not by Snappy, zstd, gzip, Brotli or LZ4_RAW", codec)
	}
	if err != nil {
		return nil, errDamaged
	}
	data, err := io.ReadAll(io.LimitReader(stream, int64(size)+1))
	if err != nil || len(data) != size {
		return nil, errDamaged
	}
	return data, nil
}
