package columnar

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

var compressor = sync.OnceValue(func() *zstd.Encoder {
	// Two at once are a file's copy and its plan. A block has its own hash, and nothing needs an empty frame.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(false))
	return encoder
})

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil)
	return decoder
})

// appendFrame needs no test for data that is compressed already: zstd stores that as it is.
func appendFrame(out, data []byte) []byte { return compressor().EncodeAll(data, out) }

// decompress reuses buffer for frames that hold that many bytes.
func decompress(buffer, frames []byte, size int) ([]byte, error) {
	const slack = 16 // which lets the decoder copy in whole words
	return decompressor().DecodeAll(frames, slices.Grow(buffer[:0], size+slack))
}

// From RFC 8878, section 3.1.1.
const (
	// frameStart is the magic number, and a descriptor: one segment, whose size follows in four bytes.
	frameStart   = "\x28\xb5\x2f\xfd\xa0"
	maxBlockSize = 128 << 10
	// lastCompressedBlock is the low 3 bits of a block's header, which the block's size follows.
	lastCompressedBlock = 0b10_1
	// huffmanLiterals is the low 4 bits of the literals' header: four streams, and two sizes of 18 bits.
	huffmanLiterals    = 0b11_10
	literalsHeaderSize = 5
	noSequences        = "\x00"
)

// appendHuffmanFrames codes each byte by how frequent it is, and does not look for repeats. Where those are only
// chance, that is both faster and smaller. The library has no such level, so this puts a frame around its Huffman coder.
func appendHuffmanFrames(out, data []byte, scratch *huff0.Scratch) []byte {
	scratch.Reuse = huff0.ReusePolicyNone
	for part := range slices.Chunk(data, maxBlockSize) {
		coded, _, err := huff0.Compress4X(part, scratch)
		blockSize := literalsHeaderSize + len(coded) + len(noSequences)
		if err != nil || blockSize >= len(part) { // it does not shrink, or is one byte repeated
			out = appendFrame(out, part)
			continue
		}
		out = binary.LittleEndian.AppendUint32(append(out, frameStart...), uint32(len(part)))
		out = appendLittleEndian(out, lastCompressedBlock|uint64(blockSize)<<3, 3)
		out = appendLittleEndian(out, huffmanLiterals|uint64(len(part))<<4|uint64(len(coded))<<22, literalsHeaderSize)
		out = append(append(out, coded...), noSequences...)
	}
	return out
}

func appendLittleEndian(out []byte, value uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(out, value)[:len(out)+size]
}
