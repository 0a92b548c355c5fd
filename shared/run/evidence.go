package run

import (
	"slices"
	"strings"

	"sluice/shared/anomaly"
	"sluice/shared/finding"
	"sluice/shared/input"
	"sluice/shared/ledger"
)

// evidence is all that speaks for holding a file.
type evidence struct {
	// order is about which file is newer, and watched about columns with on_change: hold. Only --force lifts those.
	order, watched []finding.Finding
	// unusual is also lifted by allow_unusual.
	unusual []finding.Finding
}

// reasonsToHold returns the findings to show a person, or none if the file may be imported.
func (e evidence) reasonsToHold(in Input) []finding.Finding {
	if in.Force {
		return nil
	}
	if in.Files.Method.AllowUnusual {
		e.unusual = nil
	}
	const drift = 0.1
	doubtsOrder := len(e.order) > 0 && !in.AsNewest
	if !doubtsOrder && !hasUnseen(e.watched, in.Approved, 0) && !hasUnseen(e.unusual, in.Approved, drift) {
		return nil
	}
	return slices.Concat(e.order, e.watched, e.unusual)
}

// setEvidence returns what the pass found amiss with a snapshot's parts, less what the dataset has learned to expect.
func setEvidence(in Input, dataset ledger.Dataset) evidence {
	isUsual := func(f finding.Finding) bool { return f.Kind == finding.SlowParts && dataset.PartsComeSlowly }
	return evidence{unusual: slices.DeleteFunc(slices.Clone(in.Findings), isUsual)}
}

// fileFacts describes files that have been read and kept.
func fileFacts(files *input.Set) anomaly.File {
	facts := anomaly.File{Name: files.Name(), Bytes: files.UnpackedBytes()}
	var digests []string
	for _, file := range files.KeptFiles() {
		digests = append(digests, file.SHA256())
	}
	facts.SHA256 = strings.Join(digests, "")
	return facts
}
