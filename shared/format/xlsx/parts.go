package xlsx

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// parts are a workbook's members, by partKey.
type parts map[string]*zip.File

// partKey evens out the ways in which writers spell a part's name.
func partKey(name string) string {
	unescaped, err := url.PathUnescape(name)
	if err == nil {
		name = unescaped
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func indexParts(archive *zip.Reader, maxBytes int64) (parts, error) {
	if err := spreadsheet.CheckUnpackedSize(archive, maxBytes); err != nil {
		return nil, err
	}
	index := parts{}
	for _, file := range archive.File {
		key := partKey(file.Name)
		if index[key] != nil && !file.FileInfo().IsDir() {
			return nil, spreadsheet.Damaged("it has the part %s twice", file.Name)
		}
		index[key] = file
	}
	return index, nil
}

// scan calls visit at the start of each child of a part's root.
func (p parts) scan(ctx context.Context, name string, visit func(*xmlscan.Scanner)) error {
	return p.scanRoot(ctx, name, func(s *xmlscan.Scanner) {
		for s.Child() {
			visit(s)
		}
	})
}

// scanRoot calls visit at the start of a part's root, and checks the part to its end.
func (p parts) scanRoot(ctx context.Context, name string, visit func(*xmlscan.Scanner)) error {
	file := p[partKey(name)]
	if file == nil {
		return spreadsheet.Damaged("its part %s is missing", name)
	}
	content, err := file.Open()
	if err != nil {
		return format.AsRefusal(err, "the workbook is damaged in %s", name)
	}
	defer content.Close()
	source := readAhead(format.Cancellable(ctx, content), name)
	defer source.stop()
	s := xmlscan.New(source)
	for s.Child() {
		visit(s)
	}
	syntax, ok := errors.AsType[*xmlscan.SyntaxError](s.Err())
	if ok {
		return spreadsheet.Damaged("%s is malformed XML (%s)", file.Name, syntax.Reason)
	}
	return s.Err()
}

// scanSmall is scan for a part whose content is kept.
func (p parts) scanSmall(ctx context.Context, name string, visit func(*xmlscan.Scanner)) error {
	file := p[partKey(name)]
	if file != nil {
		if err := spreadsheet.CheckSmallPart(file); err != nil {
			return err
		}
	}
	return p.scan(ctx, name, visit)
}

// each calls visit at the start of each child of that name, which is for its attributes alone.
func each(s *xmlscan.Scanner, name string, visit func()) {
	for s.Child() {
		if s.Name == name {
			visit()
		}
		s.Skip()
	}
}

// keep appends an entry of a small part, and stops the scan once there are too many.
func keep[T any](s *xmlscan.Scanner, list []T, entry T) []T {
	s.Stop(spreadsheet.CheckEntries(len(list), s.Name))
	return append(list, entry)
}

// relation links one part to another. Its kind is the last word of its type, which strict files share.
type relation struct{ id, kind, target string }

type relations []relation

func (p parts) relationsOf(ctx context.Context, name string) (relations, error) {
	folder, base := path.Split(name)
	list := folder + "_rels/" + base + ".rels"
	if p[partKey(list)] == nil {
		return nil, nil
	}
	var found relations
	err := p.scanSmall(ctx, list, func(s *xmlscan.Scanner) {
		target := strings.ReplaceAll(s.Attr("Target"), `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		found = keep(s, found, relation{s.Attr("Id"), path.Base(s.Attr("Type")), target})
		s.Skip()
	})
	return found, err
}

// find returns the part of that kind, else the usual one if it is there, else nothing.
func (p parts) find(among relations, kind, usual string) string {
	for _, r := range among {
		if r.kind == kind && p[partKey(r.target)] != nil {
			return r.target
		}
	}
	if p[partKey(usual)] != nil {
		return usual
	}
	return ""
}

// ahead inflates and checks a part on another goroutine.
type ahead struct {
	filled, spare chan []byte
	stopped       chan struct{}
	block, unread []byte
	err           error // set before filled is closed
}

func readAhead(content io.Reader, name string) *ahead {
	const blocks = 4
	a := &ahead{filled: make(chan []byte, blocks), spare: make(chan []byte, blocks), stopped: make(chan struct{})}
	for range blocks {
		a.spare <- nil
	}
	go func() {
		defer close(a.filled)
		switch err := a.pump(content); {
		case errors.Is(err, io.EOF):
			a.err = io.EOF
		case fault.IsRefusal(err):
			a.err = spreadsheet.Damaged("%s is not valid text", name)
		case errors.Is(err, io.ErrUnexpectedEOF):
			a.err = spreadsheet.Damaged("%s is cut short", name)
		default:
			a.err = format.AsRefusal(err, "the workbook is damaged in %s", name)
		}
	}()
	return a
}

func (a *ahead) pump(content io.Reader) error {
	text, err := format.Text(content, "")
	for err == nil {
		select {
		case <-a.stopped:
			return io.EOF
		case block := <-a.spare:
			if block == nil {
				block = make([]byte, 256<<10)
			}
			size := 0
			for n := 0; size < len(block) && err == nil; size += n {
				n, err = text.Read(block[size:])
			}
			a.filled <- block[:size]
		}
	}
	return err
}

func (a *ahead) Read(p []byte) (int, error) {
	if len(a.unread) == 0 {
		block, more := <-a.filled
		if !more {
			return 0, a.err
		}
		if a.block != nil {
			a.spare <- a.block
		}
		a.block, a.unread = block, block
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// stop returns once the other goroutine has let go of the file.
func (a *ahead) stop() {
	close(a.stopped)
	for range a.filled {
	}
}
