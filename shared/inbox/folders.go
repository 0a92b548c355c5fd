package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// listingPrefix starts the path under which the ledger knows a method's listing.
const listingPrefix = "listing:"

// listingFiles returns a file for each dataset that a listing feeds, whose version changes with any of its members.
// It also returns when the members that are still being written will have settled.
func listingFiles(found *listing, records map[string]ledger.File, settling settling) (files []*file, lookAgain time.Time) {
	for _, m := range found.methods {
		if m.method.Format != job.Listing {
			continue
		}
		pathOf := func(dataset string) string { return listingPrefix + m.defaultID + ":" + dataset }
		byDataset := map[string][]*file{}
		for path := range records {
			dataset, listedBefore := strings.CutPrefix(path, pathOf(""))
			if listedBefore { // so that a folder that has been emptied is noticed
				byDataset[dataset] = nil
			}
		}
		for _, member := range found.members[m] {
			byDataset[m.datasetOf(member)] = append(byDataset[m.datasetOf(member)], member)
		}
		for _, dataset := range slices.Sorted(maps.Keys(byDataset)) {
			members := byDataset[dataset]
			version := sha256.New()
			fmt.Fprint(version, m.ruleDigest)
			settled := 0
			for _, member := range members {
				readyAt := memberReadyAt(member, m, settling)
				lookAgain = later(lookAgain, readyAt)
				if readyAt.IsZero() {
					fmt.Fprintf(version, "\x00%s\x00%s", member.remote.Path, member.remote.Version)
					settled++
				}
			}
			if settled > 0 || len(members) == 0 {
				remote := source.File{Path: pathOf(dataset), Version: fmt.Sprintf("%.16x", version.Sum(nil))}
				files = append(files, &file{remote: remote, methods: []*ruleMethod{m}, isListing: true, members: members, dataset: dataset})
			}
		}
	}
	return files, lookAgain
}

// memberReadyAt lets a file's name into a listing at once, and its content once it has settled.
func memberReadyAt(member *file, m *ruleMethod, settling settling) time.Time {
	if !m.method.IncludeContent {
		return time.Time{}
	}
	return settling.readyAt(member, m)
}

func listingMembers(f *file, m *ruleMethod, settling settling) []input.ListingMember {
	var members []input.ListingMember
	for _, member := range f.members {
		growing := !memberReadyAt(member, m, settling).IsZero()
		members = append(members, input.ListingMember{File: member.remote, FirstSeen: member.record.Listed, Growing: growing})
	}
	return members
}

// lastListing returns the kept copy of the listing that the dataset last had, if it has had one, and when that was made.
func lastListing(ctx context.Context, l *ledger.Ledger, name string) (blob string, made time.Time, err error) {
	dataset, err := l.Dataset(ctx, name)
	if err != nil || dataset.Run == "" {
		return "", made, err
	}
	run, err := l.EndedRun(ctx, dataset.Run)
	if err != nil || len(run.Origin.Files) != 1 || !strings.HasPrefix(run.Origin.Files[0].Path, listingPrefix) {
		return "", made, err
	}
	if run.Purged { // a later import may have kept the same bytes again, but the large files that they name may be gone
		return "", made, nil
	}
	return run.Origin.Files[0].Blob, run.Started, nil
}
