package schema

// LastFile tells the file that last fed a dataset apart from the earlier ones, whose columns and properties
// a catalog also holds. It is stored as JSON.
type LastFile struct {
	// Root is the bucket or server, as job.Credentials.Root names it. It is empty if that is not known.
	Root string `json:"root,omitempty"`
	// Parts are several for a snapshot that came in parts, and none for a listing or a file without a header.
	Parts []FilePart `json:"parts,omitempty"`
	// Columns and Properties name those of the catalog that the file had.
	Columns    []string `json:"columns,omitempty"`
	Properties []string `json:"properties,omitempty"`
	// Records is how many rows went into those columns' profiles.
	Records int `json:"records"`
	// Whole says that the file was a snapshot, or the dataset's first.
	Whole bool `json:"whole,omitempty"`
}

// FilePart is a file, and the sheet that was read if it has sheets.
type FilePart struct {
	Path  string `json:"path"`
	Sheet string `json:"sheet,omitempty"`
}

// LastFileOf returns what a table says of its file. Root and Whole are for the caller to set.
func LastFileOf(file Description) *LastFile {
	last := &LastFile{Parts: file.Parts, Records: file.Records}
	for _, column := range file.Schema.Columns {
		last.Columns = append(last.Columns, column.Name)
	}
	for _, property := range file.Properties {
		last.Properties = append(last.Properties, property.Name)
	}
	return last
}
