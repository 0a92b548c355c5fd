package jobstore

import (
	"context"

	"sluice/shared/job"
)

// Overlay is a Reader that shows one job in addition to those of Base, or in place of the one of its name.
type Overlay struct {
	Base       Reader
	Job        *job.Job
	JobSecrets job.Secrets
}

// Texts implements Reader.
func (o Overlay) Texts(ctx context.Context) (map[string][]byte, error) {
	texts, err := o.Base.Texts(ctx)
	if err != nil {
		return nil, err
	}
	texts[o.Job.Name] = o.Job.JSON()
	return texts, nil
}

// Text implements Reader.
func (o Overlay) Text(ctx context.Context, name string) ([]byte, error) {
	if name == o.Job.Name {
		return o.Job.JSON(), nil
	}
	return o.Base.Text(ctx, name)
}

// Secrets implements Reader.
func (o Overlay) Secrets(ctx context.Context, name string) (job.Secrets, error) {
	if name == o.Job.SecretsName() {
		return o.JobSecrets, nil
	}
	return o.Base.Secrets(ctx, name)
}
