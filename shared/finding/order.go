package finding

// The findings about how a file arrived, as against what it holds.
const (
	// DatedBefore is a file that arrived after the applied snapshot, and is ordered before it.
	DatedBefore Kind = "dated_before"
	// OtherFolder is a snapshot that has only its name in common with the dataset's last one.
	OtherFolder Kind = "other_folder"
	// MixedParts are parts that may be of more than one snapshot, and SlowParts those that came some hours apart.
	MixedParts Kind = "mixed_parts"
	SlowParts  Kind = "slow_parts"
)
