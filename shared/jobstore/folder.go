package jobstore

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sluice/shared/job"
)

// The folders are named so that they cannot be the user's own.
const jobsFolder, secretsFolder, extension = "sluice.jobs", "sluice.secrets", ".json"

// Folder keeps jobs and their secrets beside the embedded store, in files that only their owner can read.
type Folder struct{ Dir string }

func (s Folder) path(folder, name string) string {
	return filepath.Join(s.Dir, folder, name+extension)
}

func (s Folder) read(folder, name string) ([]byte, error) {
	if job.CheckName(name) != nil {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(s.path(folder, name))
}

// Texts implements Store.
func (s Folder) Texts(ctx context.Context) (map[string][]byte, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, jobsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	texts := map[string][]byte{}
	for _, file := range files {
		name, isJob := strings.CutSuffix(file.Name(), extension)
		if !isJob || job.CheckName(name) != nil {
			continue
		}
		texts[name], err = s.Text(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// Text implements Store.
func (s Folder) Text(_ context.Context, name string) ([]byte, error) {
	text, err := s.read(jobsFolder, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, NotFound(name)
	}
	return text, err
}

// Secrets implements Store.
func (s Folder) Secrets(_ context.Context, name string) (job.Secrets, error) {
	text, err := s.read(secretsFolder, name)
	if err != nil {
		return job.Secrets{}, ignoreNotExist(err)
	}
	return job.ParseSecrets(text)
}

// Check implements Store.
func (Folder) Check(j *job.Job) error { return Check(j) }

// Put implements Store.
func (s Folder) Put(_ context.Context, j *job.Job, secrets *job.Secrets) error {
	if err := s.Check(j); err != nil {
		return err
	}
	if secrets != nil {
		text, _ := json.Marshal(secrets) // only strings
		if err := writeAtomically(s.path(secretsFolder, j.SecretsName()), text); err != nil {
			return err
		}
	}
	return writeAtomically(s.path(jobsFolder, j.Name), j.JSON())
}

// RemoveAmong implements Store.
func (s Folder) RemoveAmong(ctx context.Context, name string, texts map[string][]byte) error {
	if _, err := s.Text(ctx, name); err != nil {
		return err
	}
	for _, secret := range SecretsToRemove(name, texts) {
		if err := ignoreNotExist(os.Remove(s.path(secretsFolder, secret))); err != nil {
			return err
		}
	}
	return os.Remove(s.path(jobsFolder, name))
}

// writeAtomically leaves the old file or the new one. Only one process has the store, so one temporary name will do.
func writeAtomically(path string, text []byte) error {
	temporary := filepath.Join(filepath.Dir(path), ".draft")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(temporary, text, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
