package open

import (
	"encoding/json"
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/job"
)

// Package job has its own list of the formats, so that it links no parser.
func TestJobOffersTheFormatsOfTheRegistry(t *testing.T) {
	var schema struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Enum []string }
		} `json:"$defs"`
	}
	ft.Must(t, json.Unmarshal(job.Schema(), &schema))
	var names []string
	for _, f := range registry {
		names = append(names, f.names...)
	}
	ft.Equal(t, schema.Definitions["Method"].Properties["file_format"].Enum, append(names, string(job.Listing)))
}

func TestNoTwoFormatsShareANameOrAnExtension(t *testing.T) {
	for _, f := range registry {
		for _, name := range f.names {
			ft.Equal(t, formatNamed(name).names, f.names)
		}
		for _, extension := range f.extensions {
			ft.Equal(t, formatOfExtension(extension).names, f.names)
		}
	}
}
