package record

import (
	"encoding/binary"
	"math/bits"
)

// Word is eight bytes of text, for searching them all at once (SWAR). The standard library does that
// only for a single byte, and its call costs more than a short cell does.
// In a result, the lowest set bit is the high bit of the first byte that matches; no bit is set if none does.
type Word uint64

// WordSize is the bytes in a Word.
const WordSize = 8

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// WordOf returns the start of text, which has at least WordSize bytes.
func WordOf(text string) Word { return Word(binary.LittleEndian.Uint64([]byte(text[:WordSize]))) }

// WordAt returns the bytes of text from that place on. Those past its end are zero.
func WordAt(text string, at int) Word {
	if len(text)-at >= WordSize {
		return WordOf(text[at:])
	}
	return lastWord(text, at)
}

func lastWord(text string, at int) Word {
	if len(text) >= WordSize {
		return WordOf(text[len(text)-WordSize:]) >> (8 * uint(at+WordSize-len(text)))
	}
	var word Word
	for i := len(text) - 1; i >= at; i-- {
		word = word<<8 | Word(text[i])
	}
	return word
}

// FirstFound returns the place in its Word of the first byte that a search has found.
func FirstFound(found uint64) int { return bits.TrailingZeros64(found) / 8 }

// Below finds the bytes that are less than limit, which is ASCII.
func (w Word) Below(limit byte) uint64 {
	return (uint64(w) - lowBits*uint64(limit)) &^ uint64(w) & highBits
}

// Equal finds the bytes that are c.
func (w Word) Equal(c byte) uint64 { return (w ^ lowBits*Word(c)).Below(1) }

// NotASCII finds the bytes from 0x80 up.
func (w Word) NotASCII() uint64 { return uint64(w) & highBits }
