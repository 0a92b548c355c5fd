package sftptest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/pkg/sftp"
)

// folder answers SFTP requests from the server's Root. Like the laxest of servers, it lets a rename overwrite.
type folder struct{ *Server }

func (f folder) home() string {
	if f.chroot {
		return "/"
	}
	return f.Root
}

// admit runs the hook and returns the real path for one that a client gave.
func (f folder) admit(method, clientPath string, offset int64) (string, error) {
	inside, err := filepath.Rel(f.home(), clientPath)
	if err != nil || !filepath.IsLocal(inside) {
		return "", sftp.ErrSSHFxPermissionDenied
	}
	if f.before != nil && method != "" {
		err = f.before(Request{method, filepath.ToSlash(inside), offset})
	}
	return filepath.Join(f.Root, inside), err
}

func (f folder) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	path, err := f.admit("Open", r.Filepath, 0)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	return openFile{file, f, r.Filepath}, err
}

type openFile struct {
	*os.File
	folder     folder
	clientPath string
}

func (o openFile) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := o.folder.admit("Read", o.clientPath, offset); err != nil {
		return 0, err
	}
	if o.folder.maxRead > 0 {
		p = p[:min(len(p), o.folder.maxRead)]
	}
	return o.File.ReadAt(p, offset)
}

// Filewrite refuses: tests write to Root themselves, and Sluice never uploads.
func (folder) Filewrite(*sftp.Request) (io.WriterAt, error) { return nil, sftp.ErrSSHFxOpUnsupported }

func (f folder) Filecmd(r *sftp.Request) error {
	path, err := f.admit(r.Method, r.Filepath, 0)
	if errors.Is(err, ErrLoseAnswer) {
		defer f.Drop()
	} else if err != nil {
		return err
	}
	switch r.Method {
	case "Remove":
		return os.Remove(path)
	case "Mkdir":
		return os.Mkdir(path, 0o777)
	case "Rename":
		target, err := f.admit("", r.Target, 0)
		if err != nil {
			return err
		}
		if err := os.Rename(path, target); err != nil || !f.renameByCopy {
			return err
		}
		return os.Chtimes(target, time.Time{}, time.Now())
	}
	return sftp.ErrSSHFxOpUnsupported
}

func (f folder) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	path, err := f.admit(r.Method, r.Filepath, 0)
	if err != nil {
		return nil, err
	}
	if r.Method != "List" {
		info, err := os.Stat(path)
		return listing{info}, err
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	infos, err := opened.Readdir(0)
	if f.listsNoTimes {
		for i, info := range infos {
			infos[i] = withoutTime{FileInfo: info}
		}
	}
	return listing(infos), err
}

type withoutTime struct{ fs.FileInfo }

func (withoutTime) ModTime() time.Time { return time.Unix(0, 0) }

func (f folder) Lstat(r *sftp.Request) (sftp.ListerAt, error) {
	path, err := f.admit("Lstat", r.Filepath, 0)
	if err != nil {
		return nil, err
	}
	info, err := os.Lstat(path)
	return listing{info}, err
}

type listing []fs.FileInfo

func (l listing) ListAt(page []fs.FileInfo, offset int64) (int, error) {
	if offset >= int64(len(l)) {
		return 0, io.EOF
	}
	return copy(page, l[offset:]), nil
}
