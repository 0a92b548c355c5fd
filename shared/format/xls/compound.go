package xls

import (
	"errors"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
)

// CompoundMagic starts a compound file: an .xls workbook, or a password-protected .xlsx.
const CompoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

const (
	// maxDirectory bounds what mscfb reads on opening, as it keeps all of that. It allows for thousands of embedded objects.
	maxDirectory = 512 << 10
	sectorSize   = 512
)

// workbookStream returns the stream of a compound file that holds the records.
func workbookStream(file *io.SectionReader) (io.Reader, error) {
	source := &sectorReader{file: file, budget: maxDirectory}
	compound, err := mscfb.New(source)
	if err != nil {
		return nil, format.AsRefusal(source.cause(err), "the workbook is cut short or damaged; send it again")
	}
	source.budget = 3 * file.Size() // each sector is read once, with its link to the next
	streams := map[string]*mscfb.File{}
	for _, entry := range compound.File {
		if len(entry.Path) == 0 {
			streams[strings.ToLower(entry.Name)] = entry
		}
	}
	// A file that is saved for two versions has both streams, and Workbook is the newer.
	stream := streams["workbook"]
	if stream == nil {
		stream = streams["book"]
	}
	switch {
	case streams["encryptedpackage"] != nil:
		return nil, spreadsheet.Encrypted()
	case stream == nil:
		return nil, fault.Refusalf("this is an Office file, but not a workbook; send the data as .xlsx or .csv")
	case stream.Size > file.Size():
		return nil, fault.Refusalf("the workbook is cut short; send it again")
	}
	return streamReader{stream: stream, source: source}, nil
}

// sectorReader stands between mscfb and the file. It caches the table that links the sectors,
// which mscfb reads four bytes at a time, and keeps the disk's errors, of which mscfb gives only the text.
type sectorReader struct {
	file    *io.SectionReader
	budget  int64
	diskErr error
	// links is the sector at linksAt.
	links   []byte
	linksAt int64
}

func (r *sectorReader) ReadAt(p []byte, offset int64) (int, error) {
	r.budget -= int64(len(p))
	if r.budget < 0 {
		return 0, errors.New("its directory is too large")
	}
	const linkSize = 4
	within := offset % sectorSize
	if len(p) != linkSize || within+linkSize > sectorSize {
		return r.read(p, offset)
	}
	if r.links == nil || r.linksAt != offset-within {
		sector := make([]byte, sectorSize)
		if _, err := r.read(sector, offset-within); err != nil {
			return r.read(p, offset) // some writers do not fill the last sector
		}
		r.links = sector
		r.linksAt = offset - within
	}
	return copy(p, r.links[within:]), nil
}

func (r *sectorReader) read(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if err != nil && !format.IsDecodingError(err) {
		r.diskErr = err
	}
	return n, err
}

// cause returns the disk's error, if that is what mscfb complains of.
func (r *sectorReader) cause(err error) error {
	if err != nil && r.diskErr != nil {
		return r.diskErr
	}
	return err
}

type streamReader struct {
	stream io.Reader
	source *sectorReader
}

func (r streamReader) Read(p []byte) (int, error) {
	n, err := r.stream.Read(p)
	return n, r.source.cause(err)
}
