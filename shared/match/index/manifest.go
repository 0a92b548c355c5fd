package index

import (
	"context"
	"strconv"
	"strings"

	"sluice/shared/document"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// Blobs starts the name of every stored segment. Those blobs do not expire, and are emptied once they are replaced.
const Blobs = "indexes/"

// manifestPartition holds the manifests among the ledger's entries.
const manifestPartition = "indexes"

// Manifest says which blobs are a dataset's index, and what they hold. The zero Manifest is that of a dataset without one.
type Manifest struct {
	// Run and RunNumber are of the last run whose changes the index holds.
	Run       string `json:"run"`
	RunNumber int    `json:"run_number"`
	// Catalog and TableID are as that run left them.
	Catalog string `json:"catalog"`
	TableID string `json:"table_id"`
	// Steps is the digest of the steps that the segments were made for.
	Steps string `json:"steps"`
	// Fingerprint is that of the table, unless it has been edited by hand.
	Fingerprint uint64 `json:"fingerprint,string"`
	Base        Ref    `json:"base"`
	Delta       Ref    `json:"delta,omitzero"`
}

func manifestDocument(entries store.Entries, dataset string) *document.Document[Manifest] {
	return &document.Document[Manifest]{Entries: entries, Partition: manifestPartition, Key: ledger.Slug(dataset)}
}

// LoadManifest returns the dataset's manifest.
func LoadManifest(ctx context.Context, entries store.Entries, dataset string) (Manifest, error) {
	return manifestDocument(entries, dataset).Load(ctx)
}

// Serves reports whether the index was made for those steps and that table, and holds all of the dataset's recorded runs.
func (m Manifest) Serves(dataset ledger.Dataset, steps Steps, tableID string) bool {
	id := dataset.LastChange
	lastChange, _ := strconv.Atoi(id[strings.LastIndexByte(id, '-')+1:]) // 0 if there has been none
	return m.Steps == steps.Digest && m.TableID == tableID && m.RunNumber >= lastChange
}
