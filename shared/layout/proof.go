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
	case apart && (b.isShort(l) || b.isSentence(l) || key <= oddKey && l.Filled <= 2):
		return provedNote
	case b.declared && key != noKey, !apart && key >= oddKey, fits && !sparse:
		return provedRecord
	case !fits && (apart || sparse), apart && (l.IsPair() || b.isBelowExcelTable(l)):
		return provedNote
	case b.isSentence(l) && (b.declared || classify.StartsLower(l.FirstText())):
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
	inSections := b.isLoneWord(b.first) && b.first.Row.Index != l.Row.Index
	switch {
	case overHeader:
		return l.AfterBlank || b.standsOut(l) || isWord && b.layout.HeaderFirst > 0
	case inSections && (b.standsOut(l) && b.standsOut(b.first) || b.isLoneWord(l) && l.AfterBlank):
		return true
	case b.isShort(l) && !l.AfterBlank: // it may be the rest of a value that holds a line break
		return false
	case b.standsOut(l):
		return b.judge(l, l.AfterBlank) == provedNote
	default:
		return isWord && (l.AfterBlank || l.IsLabelled() || b.banners[l.Row.Number]) && b.isComment(l)
	}
}

func (b *body) isLoneWord(l line) bool {
	return l.Filled == 1 && l.First <= b.left && l.Class(l.First) == classify.Word
}

// standsOut reports whether the line is a lone word that is unlike a record with only its key.
func (b *body) standsOut(l line) bool {
	return b.isLoneWord(l) && (b.keyOf(l) <= oddKey || b.isShort(l))
}

// isSentence reports whether the line is only prose, in a column where the records have none. Many names read like prose.
func (b *body) isSentence(l line) bool { return l.IsSentence() && !b.hasProse[l.First] }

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
	for _, position := range b.keys {
		class, text := l.Class(position), l.Text(position)
		isMergedDown := func(m format.Range) bool {
			return m.Left == position+1 && m.Top < l.Row.Number && m.Bottom >= l.Row.Number
		}
		switch {
		case class >= classify.Code, class == classify.Blank && slices.ContainsFunc(b.mergedKeys, isMergedDown):
			return codeKey
		case class == classify.Blank:
		case !b.profile.clashes(l, position):
			best = wordKey
		case strings.Contains(text, " "), l.Filled == 1 && !classify.IsUpper(text):
			best = max(best, phraseKey)
		default:
			best = max(best, oddKey)
		}
	}
	return best
}

func (b *body) isShort(l line) bool {
	return b.layout.Kind == format.Delimited && len(l.Row.Cells) < b.layout.Fields
}

func (b *body) isBelowExcelTable(l line) bool {
	return b.layout.ExcelBottom > 0 && l.Row.Number > b.layout.ExcelBottom
}
