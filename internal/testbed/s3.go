package testbed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// What an S3 server under test has.
const (
	S3Bucket    = "shop"
	S3AccessKey = "the-access-key"
	S3SecretKey = "the/secret+key"
	// S3Domain is what follows the bucket in a virtual host. It does not resolve.
	S3Domain = "s3.test"
)

// S3 is a SeaweedFS with one empty bucket.
type S3 struct{ Process }

// StartS3 runs weed, or the program that $TESTBED_WEED names, until the test ends.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	path, err := Find(cmp.Or(os.Getenv("TESTBED_WEED"), "weed"))
	Check(t, err)
	s := &S3{Process{Path: path, Dir: t.TempDir(), Port: FreePort()}}
	Check(t, os.WriteFile(filepath.Join(s.Dir, "s3.json"), fmt.Appendf(nil,
		`{"identities": [{"name": "shop", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`,
		S3AccessKey, S3SecretKey), 0o600))
	s.Args = []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-volume.max=32", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock", "-s3", "-s3.localSocket=s3.sock", "-s3.config=s3.json",
		"-s3.domainName=" + S3Domain, "-s3.port.iceberg=0", fmt.Sprint("-s3.port=", s.Port),
	}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		s.Args = append(s.Args, fmt.Sprintf("-%s=%d", flag, FreePort()))
	}
	client, streak := s.Client(t), 0
	// While its master warms up, one write may pass and the next stall for ten seconds.
	s.Ready = func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = client.MakeBucket(ctx, S3Bucket, minio.MakeBucketOptions{}) // An earlier try may have made it.
		streak++
		if _, err := client.PutObject(ctx, S3Bucket, "probe", strings.NewReader("x"), 1, minio.PutObjectOptions{}); err != nil {
			streak = 0
		}
		return streak >= 10 && client.RemoveObject(ctx, S3Bucket, "probe", minio.RemoveObjectOptions{}) == nil
	}
	t.Cleanup(func() {
		if s.Kill(); t.Failed() {
			t.Logf("the log of SeaweedFS:\n%s", s.Log())
		}
	})
	Check(t, s.Start())
	return s
}

// Client is for looking into the bucket.
func (s *S3) Client(t testing.TB) *minio.Client {
	t.Helper()
	client, err := minio.New(s.Addr(), &minio.Options{Creds: credentials.NewStaticV4(S3AccessKey, S3SecretKey, ""), MaxRetries: 1})
	Check(t, err)
	return client
}

// Flags are those with which "flashmall serve" reaches the server.
func (s *S3) Flags() []string {
	return []string{"--s3-endpoint", "http://" + s.Addr(), "--s3-access-key", S3AccessKey, "--s3-secret-key", S3SecretKey}
}
