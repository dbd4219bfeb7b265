// Package blob keeps named files where every node can read them: in a folder,
// in the database, or in an S3-compatible bucket.
//
// A name is a clean relative path with forward slashes, and its extension gives
// the file's media type. A reader sees a whole file or none.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"path"
	"strings"
)

// MaxBytes bounds one file.
const MaxBytes = 8 << 20

// Store is a place for files.
type Store interface {
	// Put adds or replaces a file. A bucket serves it with cacheControl.
	Put(ctx context.Context, name string, content []byte, cacheControl string) error
	// Get reads a file, or returns fault.ErrNotFound.
	Get(ctx context.Context, name string) ([]byte, error)
	// Delete removes a file, if it is there.
	Delete(ctx context.Context, name string) error
}

// Open returns the store at s3://BUCKET/PREFIX, or else in the folder that location names.
// It makes no network call.
func Open(location string, s3 S3) (Store, error) {
	if rest, ok := strings.CutPrefix(location, "s3://"); ok {
		name, prefix, _ := strings.Cut(rest, "/")
		return openBucket(s3, name, prefix)
	}
	if strings.Contains(location, "://") {
		return nil, errors.New("name a folder, or s3://BUCKET/PREFIX")
	}
	return Folder(location), nil
}

// MediaType is the type of a file with this name.
func MediaType(name string) string {
	if known := mime.TypeByExtension(path.Ext(name)); known != "" {
		return known
	}
	return "application/octet-stream"
}

func checkName(name string) error {
	const longest = 180
	if !fs.ValidPath(name) || name == "." || len(name) > longest || strings.Contains(name, `\`) {
		return fmt.Errorf("%.200q cannot name a file", name)
	}
	return nil
}

func checkFile(name string, content []byte) error {
	if len(content) > MaxBytes {
		return fmt.Errorf("%s is larger than %d bytes", name, MaxBytes)
	}
	return checkName(name)
}
