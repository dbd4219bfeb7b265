package blob

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"flashmall/internal/fault"
)

// Folder keeps files under a directory, which the first Put creates. A web server may serve it.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Put implements Store.
func (f Folder) Put(_ context.Context, name string, content []byte, _ string) error {
	if err := checkFile(name, content); err != nil {
		return err
	}
	dir := filepath.Dir(f.path(name))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := postdate(file.Name(), f.path(name)); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), f.path(name)); err != nil {
		return err
	}
	SyncFolder(dir)
	return nil
}

// SyncFolder makes a directory's new names outlast a power cut. Windows neither needs nor allows it.
func SyncFolder(dir string) {
	if opened, err := os.Open(dir); err == nil {
		_, _ = opened.Sync(), opened.Close()
	}
}

// postdate gives a file a later second than the one that it will replace. nginx
// makes an ETag of the second and the size, and would call a changed file unchanged.
func postdate(path, replaced string) error {
	old, err := os.Stat(replaced)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(max(time.Now().Unix(), old.ModTime().Unix()+1), 0))
}

// Get implements Store.
func (f Folder) Get(_ context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.ErrNotFound
	}
	return content, err
}

// Delete implements Store.
func (f Folder) Delete(_ context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
