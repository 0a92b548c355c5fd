// Package report writes the status page: one HTML file with no script and no outside resource.
package report

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"time"

	"sluice/shared/importer"
	"sluice/shared/query"
	"sluice/shared/text"
)

// These bound the page, and the calls that make it. The page says what each leaves off.
const (
	mostTroubles   = 50
	mostListed     = 1000
	mostDetailed   = 40
	mostRuns       = 24
	mostColumns    = 100
	mostProperties = 20
	mostWarnings   = 5
	mostFailures   = 3
	mostRejects    = 10
	mostCells      = 16
	mostNotesRead  = 100_000
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styleFile string
)

// Write writes the page as things stand at now, or nothing if the ledger or the jobs cannot be read.
// The flags, such as --stack and its name, go into each command shown.
func Write(ctx context.Context, w io.Writer, im *importer.Importer, now time.Time, flags ...string) error {
	p, err := gather(ctx, im, now)
	if err != nil {
		return err
	}
	// A browser hashes the style after dropping the carriage returns that a Windows checkout adds.
	style := strings.ReplaceAll(styleFile, "\r", "")
	hash := sha256.Sum256([]byte(style))
	t, err := template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(style) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"command":   func(step importer.Step) string { return query.Command(step, flags...) },
		"sluice":    func(arguments ...string) string { return query.Command(importer.StepOn("", arguments...), flags...) },
		"relative":  func(at time.Time) string { return relative(at, now) },
		"stamp":     stamp, "number": text.Grouped, "count": text.Count, "decimal": decimal, "clip": clip, "cause": causeOf,
	}).Parse(layout)
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := t.Execute(&html, p); err != nil {
		return err
	}
	// The whole page is filtered, so that no field can be forgotten.
	_, err = io.WriteString(w, reveal(html.String()))
	return err
}

// some are the first of Total things.
type some[T any] struct {
	Shown []T
	Total int
}

// first copies what it shows, so that the rest can be freed.
func first[T any](most int, all []T) some[T] {
	return some[T]{append([]T(nil), all[:min(most, len(all))]...), len(all)}
}

// More is how many are left off.
func (s some[T]) More() int { return s.Total - len(s.Shown) }
