package schema

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/store"
)

const catalogFormat = 1

// Catalog is what a dataset remembers: its key, its columns and the file that last fed it. It is stored as JSON.
// Each run stores a new one, so a rollback only has to point at the old one. The zero Catalog is that of a new dataset.
type Catalog struct {
	Format int `json:"format"`
	// Source, Sheet and Range are where the last file's table was, and FileRows how many rows it had.
	Source   string `json:"source"`
	Sheet    string `json:"sheet,omitempty"`
	Range    string `json:"range,omitempty"`
	FileRows int    `json:"file_rows"`
	// LastFile is missing from a catalog that an earlier release stored.
	LastFile *LastFile `json:"last_file,omitempty"`
	// LineEnded says that the dataset's delimited files have a line end after their last record.
	LineEnded bool `json:"line_ended,omitempty"`

	Keys       []string                   `json:"id_keys"`
	Padding    []Padding                  `json:"padding,omitempty"`
	Columns    []ProfiledColumn           `json:"columns"`
	Indexes    []job.Index                `json:"indexes,omitempty"`
	Match      job.Match                  `json:"match,omitempty"`
	Properties map[string]json.RawMessage `json:"properties"`
	// Sensitive are the columns whose values are masked.
	Sensitive []string `json:"sensitive,omitempty"`
	// Usual is what package anomaly has learned of the dataset's files.
	Usual json.RawMessage `json:"usual,omitempty"`
}

// ProfiledColumn is a column with its profile in the last file that had it.
type ProfiledColumn struct {
	Column
	Profile *Profile `json:"profile,omitempty"`
}

// LoadCatalog reads the catalog in that blob. Without a name it returns the zero Catalog.
func LoadCatalog(ctx context.Context, blobs store.Blobs, name string) (Catalog, error) {
	if name == "" {
		return Catalog{}, nil
	}
	catalog, err := decodeCatalog(ctx, blobs, name)
	if err != nil {
		return Catalog{}, fmt.Errorf("read the catalog %s: %w", name, err)
	}
	return catalog, nil
}

func decodeCatalog(ctx context.Context, blobs store.Blobs, name string) (Catalog, error) {
	body, err := blobs.Open(ctx, name, 0, -1)
	if err != nil {
		return Catalog{}, err
	}
	defer body.Close()
	var catalog Catalog
	err = json.NewDecoder(body).Decode(&catalog)
	if catalog.Format > catalogFormat {
		return Catalog{}, store.NewerFormat(catalog.Format)
	}
	return catalog, err
}

// Save stores the catalog under that name.
func (c Catalog) Save(ctx context.Context, blobs store.Blobs, name string) error {
	c.Format = catalogFormat
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return blobs.Put(ctx, name, io.NewSectionReader(bytes.NewReader(encoded), 0, int64(len(encoded))))
}

// isNew reports whether no file has fed the dataset yet.
func (c Catalog) isNew() bool { return c.Format == 0 }

// Known returns the columns without their profiles.
func (c Catalog) Known() []Column {
	known := make([]Column, len(c.Columns))
	for i, column := range c.Columns {
		known[i] = column.Column
	}
	return known
}

// Column finds a column by record.SameName.
func (c Catalog) Column(name string) (Column, bool) {
	at := slices.IndexFunc(c.Columns, func(column ProfiledColumn) bool { return record.SameName(column.Name, name) })
	if at < 0 {
		return Column{}, false
	}
	return c.Columns[at].Column, true
}

// Description is what a catalog keeps of a file's table.
type Description struct {
	Schema Schema
	// Profiles match Schema.Columns, or are missing.
	Profiles     []Profile
	Properties   []record.Field
	Sheet, Range string
	// Parts and Records are as in LastFile.
	Parts   []FilePart
	Records int
	// LineEnded says that the file is delimited text whose last line has a line end,
	// and Unterminated that its last value has none after it. Other files say neither.
	LineEnded, Unterminated bool
}

// With returns the catalog once a file has been read into the dataset. A snapshot takes the place
// of the old columns and properties, unless it has only its key; any other file adds to them.
// Source, FileRows, LastFile, Indexes, Match and Padding are for the caller to update.
func (c Catalog) With(file Description, snapshot bool) Catalog {
	next := c
	next.Format = catalogFormat
	next.Sheet = file.Sheet
	next.Range = file.Range
	next.Keys = append([]string{}, file.Schema.Keys...)
	next.LineEnded = file.LineEnded || c.LineEnded && !file.Unterminated
	next.Columns = []ProfiledColumn{}
	next.Properties = map[string]json.RawMessage{}
	if !snapshot || len(file.Schema.Columns) <= len(file.Schema.Keys) {
		next.Columns = append(next.Columns, c.Columns...)
		maps.Copy(next.Properties, c.Properties)
	}
	positions := map[string]int{}
	for i, column := range next.Columns {
		positions[record.FoldName(column.Name)] = i
	}
	for i, column := range file.Schema.Columns {
		at, known := positions[record.FoldName(column.Name)]
		if !known {
			at = len(next.Columns)
			next.Columns = append(next.Columns, ProfiledColumn{})
		}
		if next.Columns[at].Column != column {
			next.Columns[at] = ProfiledColumn{Column: column}
		}
		if i < len(file.Profiles) {
			next.Columns[at].Profile = &file.Profiles[i]
		}
	}
	for _, property := range file.Properties {
		next.Properties[property.Name] = property.Value.AppendJSON(nil)
	}
	return next
}
