package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"flashmall/internal/fault"
)

const bucketTimeout = 10 * time.Second

// S3 says how to reach the buckets that s3:// locations name. Each field is a flag.
type S3 struct {
	Endpoint  string `name:"s3-endpoint" group:"S3" placeholder:"URL" help:"An S3-compatible service, such as https://oss-cn-hangzhou.aliyuncs.com."`
	Region    string `name:"s3-region" group:"S3" help:"Its region. By default, the service is asked."`
	AccessKey string `name:"s3-access-key" group:"S3" placeholder:"ID" help:"The id of its access key."`
	SecretKey string `name:"s3-secret-key" group:"S3" placeholder:"KEY" help:"That key's secret."`
	Style     string `name:"s3-style" group:"S3" default:"auto" enum:"auto,virtual,path" help:"Where a request names the bucket: virtual (in the host), path, or auto (virtual for Aliyun, Amazon and Google)."`

	// Transport carries the requests; nil means the client's own.
	Transport http.RoundTripper `kong:"-"`
}

type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(s3 S3, name, prefix string) (Store, error) {
	endpoint, err := url.Parse(s3.Endpoint)
	switch {
	case err != nil, endpoint.Scheme != "http" && endpoint.Scheme != "https", endpoint.User != nil, strings.Trim(endpoint.Path, "/") != "":
		return nil, errors.New("a bucket needs --s3-endpoint: a scheme and a host, such as https://oss-cn-hangzhou.aliyuncs.com")
	case s3.AccessKey == "" || s3.SecretKey == "":
		return nil, errors.New("a bucket needs --s3-access-key and --s3-secret-key")
	}
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, err
	}
	styles := map[string]minio.BucketLookupType{"virtual": minio.BucketLookupDNS, "path": minio.BucketLookupPath}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(s3.AccessKey, s3.SecretKey, ""), Secure: endpoint.Scheme == "https",
		Region: s3.Region, BucketLookup: styles[s3.Style], Transport: s3.Transport, MaxRetries: 2,
	})
	if err != nil {
		return nil, fmt.Errorf("--s3-endpoint: %w", err)
	}
	return &bucket{client: client, name: name, prefix: strings.Trim(prefix, "/")}, nil
}

func (b *bucket) Put(ctx context.Context, name string, content []byte, cacheControl string) error {
	if err := checkFile(name, content); err != nil {
		return err
	}
	return b.call(ctx, name, func(ctx context.Context, key string) error {
		// An MD5 guards the content in place of chunked signing, which not every service takes.
		_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{
			ContentType: MediaType(name), CacheControl: cacheControl, SendContentMd5: true, DisableContentSha256: true,
		})
		return err
	})
}

func (b *bucket) Get(ctx context.Context, name string) (content []byte, err error) {
	err = b.call(ctx, name, func(ctx context.Context, key string) error {
		body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close()
		if content, err = io.ReadAll(io.LimitReader(body, MaxBytes+1)); err != nil {
			return err
		}
		return checkFile(name, content)
	})
	return content, err
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	return b.call(ctx, name, func(ctx context.Context, key string) error {
		return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})
	})
}

// call tells an outage, which passes, from a refusal, which an operator must see in the log.
func (b *bucket) call(ctx context.Context, name string, do func(ctx context.Context, key string) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	err := do(ctx, path.Join(b.prefix, name))
	switch answer := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case answer.Code == minio.NoSuchKey:
		return fault.ErrNotFound
	case answer.StatusCode == 0 || answer.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w: bucket %s: %w", fault.ErrBusy.Saying("the file store is not answering; try again shortly"), b.name, err)
	}
	return fmt.Errorf("bucket %s: %w", b.name, err)
}
