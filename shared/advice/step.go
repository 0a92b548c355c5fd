// Package advice chooses the commands that a person can run next, for the command line, the alerts and the report.
// It goes by a run's status and a fault's code, never by the words of a message.
package advice

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/text"
)

// Step is a command to run.
type Step struct {
	Purpose string `json:"purpose"`
	// Arguments follow `sluice`. They are not quoted.
	Arguments []string `json:"arguments"`
}

// New returns a step.
func New(purpose string, arguments ...string) Step {
	return Step{Purpose: purpose, Arguments: arguments}
}

// On returns a step whose last argument is a name. One that comes from a file may look like a flag.
func On(purpose string, arguments ...string) Step {
	last := len(arguments) - 1
	if strings.HasPrefix(arguments[last], "-") {
		arguments = slices.Insert(arguments, last, "--")
	}
	return New(purpose, arguments...)
}

// Command returns the step as a line that is safe to show, and to paste into a shell. The flags go straight after `sluice`.
func (s Step) Command(flags ...string) string {
	words := slices.Concat([]string{"sluice"}, flags, s.Arguments)
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:@+-]+$`)

// shellQuote spells out hidden characters in a way that the shell reads back.
func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	var quoted strings.Builder
	for _, r := range word {
		switch {
		case r == '\'':
			quoted.WriteString(`'\''`)
		case text.Hidden(r):
			quoted.WriteString("'$'")
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&quoted, `\x%02x`, b)
			}
			quoted.WriteString("''")
		default:
			quoted.WriteRune(r)
		}
	}
	return "'" + quoted.String() + "'"
}
