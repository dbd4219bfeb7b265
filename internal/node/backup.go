package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flashmall/internal/backup"
	"flashmall/internal/blob"
	"flashmall/internal/db"
)

// What a data folder holds. The rest of it can be rebuilt.
const (
	databaseFile   = "flashmall.db"
	secretFile     = "secret"
	picturesFolder = "pictures"
	lockFile       = "lock"
)

// Folder says where an embedded shop's data is.
type Folder struct {
	Data string `placeholder:"DIR" help:"The data folder (default: ./data)."`
}

// Path is the folder, or its default.
func (f Folder) Path() string { return Store{Data: f.Data}.folder() }

// Contents is what went along with a database.
type Contents struct {
	Secret   bool
	Pictures int
}

// companions lists the files beside the database. A picture never changes, so none is caught half written.
func companions(folder string) (files []backup.File, c Contents, err error) {
	pictures, err := os.ReadDir(filepath.Join(folder, picturesFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, c, err
	}
	for _, picture := range pictures {
		if name := path.Join(picturesFolder, picture.Name()); isPicture(name) {
			files = append(files, backup.File{Name: name, Path: filepath.Join(folder, name)})
		}
	}
	c.Pictures = len(files)
	secret := filepath.Join(folder, secretFile)
	if _, err := os.Stat(secret); !errors.Is(err, fs.ErrNotExist) {
		files, c.Secret = append(files, backup.File{Name: secretFile, Path: secret}), true
	}
	return files, c, nil
}

func isPicture(name string) bool {
	return path.Dir(name) == picturesFolder && !strings.HasPrefix(path.Base(name), ".")
}

// Backup saves the shop to a file that only its owner can read, also beside a
// running server. It replaces an earlier backup, and only with a whole one.
func (f Folder) Backup(ctx context.Context, file string) (Contents, error) {
	if earlier, err := os.Open(file); !errors.Is(err, fs.ErrNotExist) {
		if err == nil {
			_, err = backup.Open(earlier)
			_ = earlier.Close() // It was only read.
		}
		if err != nil {
			return Contents{}, fmt.Errorf("%s is in the way: %w", file, err)
		}
	}
	database, err := Store{Data: f.Data}.Inspect(ctx)
	if err != nil {
		return Contents{}, err
	}
	defer database.Close()
	work, err := os.MkdirTemp(filepath.Dir(file), ".flashmall-backup-")
	if err != nil {
		return Contents{}, fmt.Errorf("write beside %s: %w", file, err)
	}
	defer os.RemoveAll(work)

	snapshot := backup.File{Name: databaseFile, Path: filepath.Join(work, databaseFile)}
	if err := database.Save(ctx, snapshot.Path); err != nil {
		return Contents{}, fmt.Errorf("save the database: %w", err)
	}
	// Listed after the database was saved, the pictures include all that it names.
	files, contents, err := companions(f.Path())
	if err != nil {
		return contents, err
	}
	archive, err := os.CreateTemp(work, "")
	if err != nil {
		return contents, err
	}
	if err := errors.Join(backup.Pack(ctx, archive, append(files, snapshot)), archive.Sync(), archive.Close()); err != nil {
		return contents, fmt.Errorf("write %s: %w", file, err)
	}
	return contents, moveDurably(archive.Name(), file)
}

func moveDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	blob.SyncFolder(filepath.Dir(to))
	return nil
}

// Restore unpacks a backup into a folder that is empty or missing. If it fails, the folder is as it was.
func (f Folder) Restore(ctx context.Context, file string) (contents Contents, err error) {
	source, err := os.Open(file)
	if err != nil {
		return contents, err
	}
	defer source.Close()
	archive, err := backup.Open(source)
	if err != nil {
		return contents, fmt.Errorf("%s: %w", file, err)
	}
	folder := f.Path()
	present, err := os.ReadDir(folder)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return contents, err
	}
	// A volume of its own starts with lost+found.
	if slices.ContainsFunc(present, func(entry fs.DirEntry) bool { return entry.Name() != "lost+found" }) {
		return contents, fmt.Errorf("%s is not empty; restore into a new folder, so that nothing is lost", folder)
	}
	unlock, err := lockFolder(folder)
	if err != nil {
		return contents, err
	}
	work := filepath.Join(folder, restoringFolder)
	if contents, err = unpack(ctx, archive, work); err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	names := []string{picturesFolder, secretFile, databaseFile}
	for _, name := range names {
		if err == nil {
			if err = moveDurably(filepath.Join(work, name), filepath.Join(folder, name)); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
	}
	if err = errors.Join(err, os.RemoveAll(work), unlock()); err != nil {
		for _, name := range append(names, lockFile) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
		}
		if missing {
			err = errors.Join(err, os.Remove(folder))
		}
	}
	return contents, err
}

// restoringFolder is left in a data folder by a restore that was killed.
const restoringFolder = "restoring"

// unpack leaves a sound shop of this version in work.
func unpack(ctx context.Context, archive *backup.Archive, work string) (Contents, error) {
	err := archive.Unpack(ctx, work, func(name string) bool { return name == databaseFile || name == secretFile || isPicture(name) })
	if err != nil {
		return Contents{}, err
	}
	blob.SyncFolder(filepath.Join(work, picturesFolder))
	options := Store{Data: work}.options()
	if info, err := os.Stat(options.Path); err != nil || info.Size() == 0 {
		return Contents{}, fmt.Errorf("%w: it holds no database", backup.ErrForeign)
	}
	// This migrates an older backup, and refuses a newer one.
	database, err := db.Open(ctx, options)
	if err != nil {
		return Contents{}, err
	}
	_, contents, listed := companions(work)
	return contents, cmp.Or(errors.Join(database.Verify(ctx), database.Close()), listed)
}
