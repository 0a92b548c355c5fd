package overlap

import (
	"regexp/syntax"
	"slices"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// maxPairs bounds the search for a common match.
const maxPairs = 50_000

// commonMatch returns a short text that both regular expressions match as a whole. It searches the product of their automata
// breadth first. It ignores assertions such as \b, so the caller must try the text.
func commonMatch(first, second string) (text string, found bool) {
	a := programOf(first)
	b := programOf(second)
	if a == nil || b == nil {
		return "", false
	}
	type pair struct{ a, b uint32 }
	start := pair{a: uint32(a.Start), b: uint32(b.Start)}
	textAt := map[pair]string{start: ""}
	queue := []pair{start}
	visit := func(next pair, text string) {
		_, seen := textAt[next]
		if !seen {
			textAt[next] = text
			queue = append(queue, next)
		}
	}
	for len(queue) > 0 && len(textAt) < maxPairs {
		at := queue[0]
		queue = queue[1:]
		stepA, stepB := &a.Inst[at.a], &b.Inst[at.b]
		if stepA.Op == syntax.InstMatch && stepB.Op == syntax.InstMatch {
			return textAt[at], true
		}
		for _, next := range emptyMoves(stepA) {
			visit(pair{a: next, b: at.b}, textAt[at])
		}
		for _, next := range emptyMoves(stepB) {
			visit(pair{a: at.a, b: next}, textAt[at])
		}
		r, shared := commonRune(stepA, stepB)
		if shared {
			visit(pair{a: stepA.Out, b: stepB.Out}, textAt[at]+string(r))
		}
	}
	return "", false
}

// programs holds each expression's compiled form, since every job is compared with every other.
var programs sync.Map

func programOf(expression string) *syntax.Prog {
	program, known := programs.Load(expression)
	if !known {
		program, _ = programs.LoadOrStore(expression, compileProgram(expression))
	}
	return program.(*syntax.Prog)
}

// compileProgram returns nil for a faulty expression, which no parsed job has.
func compileProgram(expression string) *syntax.Prog {
	parsed, err := syntax.Parse(norm.NFC.String(expression), syntax.Perl)
	if err != nil {
		return nil
	}
	program, _ := syntax.Compile(parsed.Simplify()) // it never fails
	return program
}

// emptyMoves returns where an instruction leads without reading a character.
func emptyMoves(step *syntax.Inst) []uint32 {
	switch step.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return []uint32{step.Out, step.Arg}
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return []uint32{step.Out}
	default:
		return nil
	}
}

// commonRune tries readable characters first. If two ranges overlap, an end of one lies in the other.
func commonRune(a, b *syntax.Inst) (rune, bool) {
	for _, r := range slices.Concat([]rune("x1"), a.Rune, b.Rune) {
		if a.MatchRune(r) && b.MatchRune(r) {
			return r, true
		}
	}
	return 0, false
}
