// Package backup packs files into one archive, and unpacks it again.
//
// An archive is a tar.gz whose first entry marks it as a backup. Its checksum
// covers every name and byte, so Unpack fails on one that is damaged or cut short.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// mark names the first entry. A new layout takes a new number.
const mark = "flashmall-backup-1"

// ErrForeign refuses a file that Pack did not write.
var ErrForeign = errors.New("it is not a flashmall backup")

// File is a file on disk, and its name in the archive.
type File struct{ Name, Path string }

// Pack writes an archive of files.
func Pack(ctx context.Context, to io.Writer, files []File) error {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(zipped)
	if err := archive.WriteHeader(&tar.Header{Name: mark, Mode: 0o600, ModTime: time.Now()}); err != nil {
		return err
	}
	for _, file := range files {
		if err := add(ctx, archive, file); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func add(ctx context.Context, archive *tar.Writer, file File) error {
	content, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: file.Name, Size: info.Size(), Mode: 0o600, ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, interruptible{ctx, content})
	return err
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// Archive is a backup whose mark has been read.
type Archive struct {
	stream  io.Reader
	entries *tar.Reader
}

// Open returns ErrForeign unless from starts as a backup does.
func Open(from io.Reader) (*Archive, error) {
	stream, err := gzip.NewReader(from)
	if err != nil {
		return nil, ErrForeign
	}
	a := &Archive{stream: stream, entries: tar.NewReader(stream)}
	if first, err := a.entries.Next(); err != nil || first.Name != mark {
		return nil, ErrForeign
	}
	return a, nil
}

// Unpack writes the files into an empty folder, on disk for good. Each name must be expected.
// After an error, what it wrote is the caller's to remove.
func (a *Archive) Unpack(ctx context.Context, folder string, expected func(name string) bool) error {
	for {
		entry, err := a.entries.Next()
		if errors.Is(err, io.EOF) {
			// The checksum is at the very end.
			_, err := io.Copy(io.Discard, damageable{a.stream})
			return err
		}
		if err != nil {
			return damaged(err)
		}
		if entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name) || !expected(entry.Name) {
			return fmt.Errorf("%w: it holds %q", ErrForeign, entry.Name)
		}
		if err := extract(filepath.Join(folder, entry.Name), interruptible{ctx, damageable{a.entries}}); err != nil {
			return err
		}
	}
}

func damaged(err error) error { return fmt.Errorf("it is damaged or cut short: %w", err) }

// damageable tells the archive's errors from the disk's.
type damageable struct{ io.Reader }

func (r damageable) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func extract(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
