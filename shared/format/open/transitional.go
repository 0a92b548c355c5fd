package open

import (
	"context"

	"sluice/shared/format"
	"sluice/shared/format/pgp"
	"sluice/shared/job"
)

// Input is the argument of File.
//
// TRANSITIONAL: use Document and Options.
type Input struct {
	Path, Name string
	Reading    job.Reading
	Secrets    job.Secrets
	TempDir    string
	MaxBytes   int64
}

// File forwards to Document.
//
// TRANSITIONAL: this call moves to the caller, and this file goes.
func File(ctx context.Context, in Input) (*format.Document, error) {
	return Document(ctx, in.Path, in.Name, Options{
		Format:     string(in.Reading.Format),
		Encoding:   in.Reading.Encoding,
		Delimiter:  in.Reading.Delimiter,
		Quote:      in.Reading.Quote,
		RecordPath: in.Reading.RecordPath,
		PGP:        pgp.Secrets{PrivateKey: in.Secrets.PGPPrivateKey, Passphrase: in.Secrets.PGPPassphrase},
		TempDir:    in.TempDir,
		MaxBytes:   in.MaxBytes,
	})
}
