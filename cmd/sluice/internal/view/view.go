// Package view prints the commands' results for people to read.
package view

import "sluice/cmd/sluice/internal/terminal"

// Printer writes results to Out, and warnings to Console.
type Printer struct {
	Out     *terminal.Output
	Console *terminal.Console
}
