package job

// Guards say when a file is refused.
type Guards struct {
	Duplicates          Duplicates `json:"duplicates,omitempty" doc:"What to do with rows that repeat a key with other values. Default: error, or last in an update of a dataset that already has that key."`
	MaxRejects          int        `json:"max_rejects,omitempty" min:"0" doc:"How many bad rows a file may have and still be imported. Default: 0."`
	MaxDeletePercent    *float64   `json:"max_delete_percent,omitempty" min:"0" max:"100" doc:"The largest percentage of a dataset's rows that one run may delete. Datasets of up to 10 rows are exempt. Default: 25."`
	AllowEmpty          bool       `json:"allow_empty,omitempty" doc:"Let a file with no records replace the dataset."`
	AllowUnusual        bool       `json:"allow_unusual,omitempty" doc:"Import a file even if it looks like a mistake, instead of holding it for approval."`
	AllowMissingColumns bool       `json:"allow_missing_columns,omitempty" doc:"Accept a snapshot that lacks a column in which the dataset has values."`
}

// DeleteLimit returns the percentage of a dataset that one run may delete.
func (g Guards) DeleteLimit() float64 {
	if g.MaxDeletePercent == nil {
		return 25
	}
	return *g.MaxDeletePercent
}

// OnChange says what to do when a stored value changes.
type OnChange string

// The choices for a watched column.
const (
	AlertOnChange OnChange = "alert"
	HoldOnChange  OnChange = "hold"
)

// Duplicates says what to do with rows that repeat a key with other values.
type Duplicates string

// The choices for repeated keys.
const (
	RefuseDuplicates Duplicates = "error"
	KeepFirst        Duplicates = "first"
	KeepLast         Duplicates = "last"
)
