package layout

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
)

// proof is what a row under the header is proved to be.
type proof uint8

const (
	unproved proof = iota // a record, unless it is within the footer
	provedRecord
	provedNote
)

// keyKind is what a row has for a key, from the least like one to the most.
type keyKind uint8

const (
	noKey     keyKind = iota
	phraseKey         // ordinary text, where the records have codes or values
	oddKey            // one word there, which is in capitals or has other cells beside it
	wordKey           // a word among words
	codeKey           // a code or a value
)

// judge takes the first rule that applies. apart says that a blank row stands between the line and the last record.
func (b *body) judge(l line, apart bool) proof {
	key := b.keyOf(l)
	fits := b.profile.fit(l).isPossible()
	sparse := b.profile.isSparse(l)
	switch {
	case b.isComment(l):
		return provedNote
	case key == codeKey:
		return provedRecord
	case apart && (b.isShort(l) || l.IsSentence() || key <= oddKey && l.Filled <= 2):
		return provedNote
	case b.declared && key != noKey, !apart && key >= oddKey, fits && !sparse:
		return provedRecord
	case !fits && (apart || sparse), l.IsSentence() && key == noKey:
		return provedNote
	case apart && (l.IsPair() || b.isBelowExcelTable(l)):
		return provedNote
	default:
		return unproved
	}
}

// judgeInList is judge for a single column, in which only remarks can be told from records.
func (b *body) judgeInList(l line, apart bool) proof {
	isRemark := l.IsRemark() && !b.first.IsRemark() || l.IsRule() || apart && b.isBelowExcelTable(l) && !b.profile.fit(l).isLikely()
	switch {
	case !isRemark:
		return provedRecord
	case apart || strings.HasPrefix(l.FirstText(), "("):
		return provedNote
	default:
		return unproved
	}
}

// isHeading takes a line of one cell that has a row under it.
func (b *body) isHeading(l line, overHeader bool) bool {
	isWord := l.Class(l.First) == classify.Word
	switch {
	case overHeader:
		return l.AfterBlank || b.standsOut(l) || isWord && b.layout.HeaderFirst > 0
	case b.standsOut(l) && b.standsOut(b.first) && l.Row.Index != b.first.Row.Index: // the table is in sections
		return true
	case !isWord, b.isShort(l) && !l.AfterBlank: // a short line may be the rest of a value that holds a line break
		return false
	case l.First > b.left:
		return b.isComment(l)
	default:
		return b.judge(l, l.AfterBlank) == provedNote
	}
}

// standsOut reports whether the line is a lone word at the left, and unlike a record that has only its key.
func (b *body) standsOut(l line) bool {
	isLoneWord := l.Filled == 1 && l.First <= b.left && l.Class(l.First) == classify.Word
	return isLoneWord && (b.keyOf(l) <= oddKey || b.isShort(l))
}

// isComment reports whether the line says itself that it is no record. What the keys or the first record do too says nothing.
func (b *body) isComment(l line) bool {
	first := b.first
	if first.Filled == 1 || first.Row.Index == l.Row.Index {
		first = line{}
	}
	isUsualKey := func(key int) bool { return l.Class(key) >= classify.Code && b.profile.matches(l, key) }
	isOnlyRow := b.layout.End-b.layout.First == 1
	switch {
	case b.declared && slices.ContainsFunc(b.keys, isUsualKey):
		return false
	case l.IsRule(), l.Filled == 1 && b.banners[l.Row.Number], l.IsSentence() && (isOnlyRow || b.keyOf(l) == phraseKey):
		return true
	case l.IsLabelled():
		return (l.Filled <= 2 || b.profile.isSparse(l)) && !first.IsLabelled()
	default:
		alone := l.Filled == 1 || b.isShort(l) && l.Values == 0
		return alone && l.IsRemark() && !first.IsRemark()
	}
}

// keyOf returns the best of the line's keys.
func (b *body) keyOf(l line) keyKind {
	best := noKey
	for _, key := range b.keys {
		best = max(best, b.keyAt(l, key))
	}
	return best
}

func (b *body) keyAt(l line, position int) keyKind {
	class, text := l.Class(position), l.Text(position)
	isMergedDown := func(m format.Range) bool {
		return m.Left == position+1 && m.Top < l.Row.Number && m.Bottom >= l.Row.Number
	}
	switch {
	case class >= classify.Code, class == classify.Blank && slices.ContainsFunc(b.sheet.Details.Merged, isMergedDown):
		return codeKey
	case class == classify.Blank:
		return noKey
	case !b.profile.clashes(l, position):
		return wordKey
	case strings.Contains(text, " "), l.Filled == 1 && !classify.IsUpper(text):
		return phraseKey
	default:
		return oddKey
	}
}

func (b *body) isShort(l line) bool {
	return b.layout.Kind == format.Delimited && len(l.Row.Cells) < b.layout.Fields
}

func (b *body) isBelowExcelTable(l line) bool {
	return b.layout.ExcelBottom > 0 && l.Row.Number > b.layout.ExcelBottom
}
