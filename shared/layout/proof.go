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
	wordKey           // a word among words, or capitals among codes with other cells beside them
	codeKey           // a code or a value
)

// judge takes the first rule that applies. apart says that a blank row stands between the line and the last record.
func (b *body) judge(l line, apart bool) proof {
	key := b.keyOf(l)
	sparse := b.profile.isSparse(l)
	fits := (key != phraseKey || !sparse) && b.profile.fit(l).clashes*2 < l.Filled
	switch {
	case b.isComment(l):
		return provedNote
	case key == codeKey:
		return provedRecord
	case apart && b.isAside(l, key):
		return provedNote
	case b.declared && key != noKey, !apart && key >= oddKey, fits && !sparse:
		return provedRecord
	case !fits && sparse, apart && (!fits || l.IsPair()):
		return provedNote
	case b.isSentence(l) && (apart || b.declared || classify.StartsLower(l.FirstText())):
		return provedNote
	default:
		return unproved
	}
}

// isAside reports whether a line that stands apart is a note even if its text is in a declared key.
func (b *body) isAside(l line, key keyKind) bool {
	isStatement := b.isSentence(l) && classify.IsStatement(l.FirstText())
	isStamp := classify.IsStamp(l.FirstText()) && (l.Filled < b.profile.width || l.IsRemark())
	return isStatement || b.isShort(l) || l.Filled <= 2 && (key <= oddKey || isStamp)
}

// isSentence reports whether the line is only prose, in a column where the records have none. Many names read like prose.
func (b *body) isSentence(l line) bool { return l.IsSentence() && !b.profile.columns[l.First].hasProse }

// judgeInList is judge for a single column, in which only remarks can be told from records.
func (b *body) judgeInList(l line, apart bool) proof {
	isRemark := l.IsRemark() && !b.first.IsRemark() || l.IsRule()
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
	isInSections := b.isLoneWord(b.first) && b.first.Row.Index != l.Row.Index
	switch {
	case overHeader:
		return l.AfterBlank || b.standsOut(l) || b.isLoneWord(l) && b.layout.HeaderFirst > 0
	case isInSections && (b.standsOut(l) && b.standsOut(b.first) || b.isLoneWord(l) && l.AfterBlank):
		return true
	case b.isShort(l) && !l.AfterBlank: // it may be the rest of a value that holds a line break
		return false
	default:
		return (b.isLoneWord(l) || b.banners[l.Row.Number]) && b.judge(l, l.AfterBlank) == provedNote
	}
}

func (b *body) isLoneWord(l line) bool {
	return l.Filled == 1 && l.First <= b.left && l.Class(l.First) == classify.Word
}

// standsOut reports whether the line is a lone word that is unlike a record with only its key.
func (b *body) standsOut(l line) bool {
	return b.isLoneWord(l) && (b.keyOf(l) <= oddKey || b.isShort(l))
}

// isComment reports whether the line says itself that it is no record. What the keys or the first record do too says nothing.
func (b *body) isComment(l line) bool {
	first := b.first
	if first.Filled == 1 || first.Row.Index == l.Row.Index {
		first = line{}
	}
	isOnlyRow := b.layout.End-b.layout.First == 1
	switch {
	case b.declared && b.hasFittingKey(l):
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

func (b *body) hasFittingKey(l line) bool {
	f := b.profile.fit(l, b.keys...)
	return f.matches+f.likes > 0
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
		case !b.profile.columns[position].clashes(class), l.Filled > 1 && b.profile.fit(l, position).isRecord() && classify.MayBeKey(text):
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
