package scratch

import (
	"bytes"
	"os"
	"testing"
)

func TestBlocksCanBeReadWhileOthersAreAdded(t *testing.T) {
	file := BlockFile{Dir: t.TempDir(), CompressFrom: 1 << 30}
	defer file.Close()
	for number, size := range []int{1, writeSize, 0, 3*writeSize + 1, 1000} {
		block := bytes.Repeat([]byte{byte(number)}, size)
		ref, err := file.Append(block)
		if err != nil {
			t.Fatal(err)
		}
		got, err := file.Read(ref)
		if err != nil || !bytes.Equal(got, block) {
			t.Errorf("block %d came back altered, or with the error %v", number, err)
		}
	}
}

func TestBlocksComeBackWhetherCompressedOrNot(t *testing.T) {
	const blocks, blockSize = 10, 1000
	file := BlockFile{Dir: t.TempDir(), CompressFrom: 2*blockSize + 1}
	blockOf := func(number int) []byte { return bytes.Repeat([]byte{byte(number)}, blockSize) }
	var refs []BlockRef
	for number := range blocks {
		ref, err := file.Append(blockOf(number))
		if err != nil {
			t.Fatal(err)
		}
		refs = append(refs, ref)
	}
	if file.size <= 3*blockSize || file.size >= 4*blockSize {
		t.Errorf("the file has %d bytes; wanted three whole blocks and the rest compressed", file.size)
	}
	for number, ref := range refs {
		got, err := file.Read(ref)
		if err != nil || !bytes.Equal(got, blockOf(number)) {
			t.Errorf("block %d came back altered, or with the error %v", number, err)
		}
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(file.Dir)
	if len(left) > 0 {
		t.Errorf("the files %v were left", left)
	}
}
