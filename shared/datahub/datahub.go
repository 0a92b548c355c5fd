// Package datahub describes datasets to DataHub, as the proposals that its file source ingests.
// Files and tables get the URNs that DataHub's own sources give them, so both describe the same entities.
package datahub

import (
	"fmt"
	"slices"
	"time"
)

// Options say how datasets are described.
type Options struct {
	// Environment is one that ParseEnvironment has returned.
	Environment string
	// Samples adds each column's sample values to the profiles.
	Samples bool
	// Now is the time of the profiles.
	Now time.Time
}

// Proposals describes each dataset's last file and its DynamoDB table, with lineage from the one to the other.
// The warnings say what is left out.
func Proposals(datasets []Dataset, options Options) (proposals []Proposal, warnings []string) {
	b := builder{options: options, entities: map[datasetKey]*entity{}}
	for _, d := range datasets {
		b.addDataset(d)
	}
	proposals = []Proposal{}
	for _, key := range b.order {
		e := b.entities[key]
		urn := key.urn(options.Environment)
		for _, value := range e.aspects {
			proposals = append(proposals, upsert(urn, value))
		}
		if len(e.upstreams) > 0 {
			proposals = append(proposals, upsert(urn, upstreamLineage{Upstreams: e.upstreams}))
		}
	}
	return proposals, b.warnings
}

// builder gathers each entity once, since a second proposal for an aspect would replace the first.
type builder struct {
	options  Options
	entities map[datasetKey]*entity
	order    []datasetKey
	warnings []string
}

type entity struct {
	// dataset is the one that the aspects were taken from.
	dataset   string
	aspects   []aspect
	upstreams []upstream
}

func (b *builder) addDataset(d Dataset) {
	if len(d.Catalog.Columns) == 0 {
		b.warnf("%s is left out: it has no columns yet", d.Name)
		return
	}
	files := b.addFiles(d)
	if d.TableDeleted {
		b.warnf("the table of %s is left out: it has been deleted", d.Name)
	}
	key, inDynamoDB := tableKey(d.Table.ARN)
	if !inDynamoDB {
		return
	}
	b.add(key, d.Name, b.options.tableAspects(d))
	table := b.entities[key]
	for _, file := range files {
		edge := upstream{Dataset: file.urn(b.options.Environment), Type: "TRANSFORMED"}
		if !slices.Contains(table.upstreams, edge) {
			table.upstreams = append(table.upstreams, edge)
		}
	}
}

func (b *builder) addFiles(d Dataset) []datasetKey {
	switch {
	case d.LastFile.Root == "":
		b.warnf("the file of %s is left out until its next import, which will record where it is", d.Name)
		return nil
	case len(d.LastFile.Parts) == 0:
		b.warnf("no file is given for %s: its last import was a listing or an empty file", d.Name)
	}
	var keys []datasetKey
	for _, part := range d.LastFile.Parts {
		key := fileKey(d.LastFile.Root, part)
		b.add(key, d.Name, b.options.fileAspects(key, d))
		keys = append(keys, key)
	}
	return keys
}

func (b *builder) add(key datasetKey, dataset string, aspects []aspect) {
	first, known := b.entities[key]
	switch {
	case !known:
		b.entities[key] = &entity{dataset: dataset, aspects: aspects}
		b.order = append(b.order, key)
	case first.dataset != dataset:
		b.warnf("%s and %s share %s, which is described as %[1]s has it", first.dataset, dataset, key.name)
	}
}

func (b *builder) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}
