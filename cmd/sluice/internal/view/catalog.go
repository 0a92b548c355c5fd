package view

import (
	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/datahub"
)

// Proposals puts each proposal on a line of its own, for grep and diff.
func (p Printer) Proposals(proposals []datahub.Proposal) error {
	_, _ = p.Out.WriteString("[")
	for i, proposal := range proposals {
		encoded, err := terminal.Marshal(proposal)
		if err != nil {
			return err
		}
		if i > 0 {
			_, _ = p.Out.WriteString(",")
		}
		_, _ = p.Out.WriteString("\n" + encoded)
	}
	_, _ = p.Out.WriteString("\n]\n")
	return p.Out.Flush()
}
