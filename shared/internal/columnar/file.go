package columnar

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

const fileBlockSize = 2 << 20

// CompressFile writes any bytes as blocks, each behind its length in four bytes. It does best with delimited text.
func CompressFile(out io.Writer, file io.Reader) error {
	encoder := Encoder{Layout: delimited{}}
	reader := bufio.NewReaderSize(file, fileBlockSize)
	var block []byte
	for {
		data, err := reader.Peek(fileBlockSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(data) == 0 {
			return nil
		}
		// A block that started inside a line would have that line's fields in the wrong columns.
		lineEnd := bytes.LastIndexByte(data, '\n')
		if lineEnd >= 0 {
			data = data[:lineEnd+1]
		}
		block = encoder.Compress(block[:0], data)
		if _, err := reader.Discard(len(data)); err != nil {
			return err
		}
		if err := binary.Write(out, binary.LittleEndian, uint32(len(block))); err != nil {
			return err
		}
		if _, err := out.Write(block); err != nil {
			return err
		}
	}
}

// DecompressFile undoes CompressFile. It cannot tell if whole blocks are missing.
func DecompressFile(out io.Writer, compressed io.Reader) error {
	decoder := Decoder{Layout: delimited{}}
	var block bytes.Buffer
	for {
		var length uint32
		err := binary.Read(compressed, binary.LittleEndian, &length)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		block.Reset()
		if _, err := block.ReadFrom(io.LimitReader(compressed, int64(length))); err != nil {
			return err
		}
		data, err := decoder.Decompress(block.Bytes())
		if err != nil {
			return err
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
	}
}
