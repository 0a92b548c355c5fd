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

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/jobstore"
	"sluice/shared/text"
)

// These bound the page, and the calls that make it. The page says what each leaves off.
const (
	maxTroubles   = 50
	maxListed     = 1000
	maxDetailed   = 40
	maxRuns       = 24
	maxColumns    = 100
	maxProperties = 20
	maxWarnings   = 5
	maxFailures   = 3
	maxRejects    = 10
	maxCells      = 16
	maxNotesRead  = 100_000
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styleFile string
)

// Sources are what the page is read from.
type Sources struct {
	Datasets dataset.Reader
	// Jobs may be nil. The page then knows of jobs only what the ledger does.
	Jobs jobstore.Reader
	// StateMachine is nil where there is none.
	StateMachine StateMachine
	// Values lets the page show what files hold: samples, rejected rows, and the values in messages.
	Values bool
}

// StateMachine tells whether an execution is still writing a run.
type StateMachine interface {
	Running(ctx context.Context, execution string) (bool, error)
}

// Write writes the page as things stand at now, or nothing if the ledger or the jobs cannot be read.
// The flags, such as --stack and its name, go into each command shown.
func Write(ctx context.Context, w io.Writer, sources Sources, now time.Time, flags ...string) error {
	p, err := buildPage(ctx, sources, now)
	if err != nil {
		return err
	}
	// A browser hashes the style after dropping the carriage returns that a Windows checkout adds.
	style := strings.ReplaceAll(styleFile, "\r", "")
	hash := sha256.Sum256([]byte(style))
	// Every stored message reaches the page through this.
	message := func(stored string) string { return stored }
	if !sources.Values {
		names := p.columnNames()
		message = func(stored string) string { return text.MaskValues(stored, names...) }
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(style) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"command":   func(step advice.Step) string { return step.Command(flags...) },
		"sluice":    func(arguments ...string) string { return advice.On("", arguments...).Command(flags...) },
		"relative":  func(at time.Time) string { return relative(at, now) },
		"clip":      func(length int, value string) string { return text.ClipRunes(value, length) },
		"stamp":     stamp,
		"number":    text.Grouped,
		"count":     text.Count,
		"decimal":   decimal,
		"cause":     func(stored string) cause { return causeOf(message(stored)) },
		"message":   message,
		"values":    func() bool { return sources.Values },
	}).Parse(layout)
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := t.Execute(&html, p); err != nil {
		return err
	}
	// The whole page is filtered, so that no field can be forgotten.
	_, err = io.WriteString(w, escapeHidden(html.String()))
	return err
}

// limited holds the first of Total things.
type limited[T any] struct {
	Shown []T
	Total int
}

// first copies what it shows, so that the rest can be freed.
func first[T any](most int, all []T) limited[T] {
	return limited[T]{Shown: append([]T(nil), all[:min(most, len(all))]...), Total: len(all)}
}

// More is how many are left off.
func (s limited[T]) More() int { return s.Total - len(s.Shown) }
