package sequence

import (
	"fmt"

	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// OtherFolderFinding is the reason to hold a file for which IsFromOtherFolder is true.
func OtherFolderFinding(state ledger.State, origin ledger.Origin, changes int) finding.Finding {
	return finding.Finding{Kind: finding.OtherFolder, Rows: changes, Message: fmt.Sprintf(
		"the dataset holds %s, and {file} gives %s the same dataset; if they are different data, add {folder} to dataset_name",
		state.Snapshot.Name, origin.Position.Name)}
}

// DatedBeforeFinding is the reason to hold a Disputed file.
func DatedBeforeFinding(state ledger.State, origin ledger.Origin, changes int) finding.Finding {
	const layout = "2006-01-02 15:04:05 MST"
	how := fmt.Sprintf("its time (%s) is before that of %s (%s), which the dataset already holds",
		origin.Position.Time().Format(layout), state.Snapshot.Name, state.Snapshot.Time().Format(layout))
	if origin.Order.ByName {
		how = fmt.Sprintf("its name sorts before %s, which the dataset already holds (name_date says how a date in the names is written)",
			state.Snapshot.Name)
	}
	return finding.Finding{Kind: finding.DatedBefore, Rows: changes, Message: "the file may be old or new: " + how +
		", yet it did not arrive first; approving it imports it as the newest file"}
}
