// Package bucket keeps files and folders in S3 or a shared folder, each whole or not at all, with the checksums by
// which a copy is verified.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

// stallTimeout is how long a request may go without any progress. Tests shorten it.
var stallTimeout = time.Minute

const example = "s3://bucket, s3://bucket/prefix?endpoint=http://host:8333 or file:///shared/folder"

// ErrUnreachable marks a failure of the bucket itself, which a later try may not meet.
var ErrUnreachable = errors.New("cannot use the bucket")

// ErrAbsent says that there is no such bucket or folder.
var ErrAbsent = errors.New("there is no such bucket or folder")

// Creates says whether a URL asks for its bucket to be made if it is absent.
func Creates(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Query().Get("create") == "true"
}

// Bucket is an open bucket, or the part of one under a prefix.
type Bucket struct {
	objects *blob.Bucket
	name    string
	closing sync.Once
}

// Open opens a bucket, and checks that it can be listed. With mayCreate, it obeys a URL that says create=true.
func Open(ctx context.Context, address string, mayCreate bool) (*Bucket, error) {
	parsed, err := url.Parse(address)
	switch {
	case strings.HasPrefix(address, "s3://") && strings.Contains(address, "@"):
		return nil, errors.New("--blobs takes no keys in its URL: give them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case err != nil, parsed.Scheme != "s3" && parsed.Scheme != "file", parsed.Scheme == "s3" && parsed.Host == "":
		return nil, errors.New("--blobs takes a URL such as " + example)
	}
	create := mayCreate && Creates(address)
	b := &Bucket{name: parsed.Scheme + "://" + parsed.Host + strings.TrimSuffix(parsed.Path, "/")}
	if parsed.Scheme == "file" {
		err = b.openFolder(parsed, create)
	} else {
		err = b.openS3(ctx, parsed, create)
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Folder returns the folder that a file:// URL names.
func Folder(address string) (string, bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return "", false
	}
	return filepath.Clean(filepath.FromSlash(parsed.Path)), true
}

func (b *Bucket) openFolder(address *url.URL, create bool) (err error) {
	if address.Host != "" || address.Path == "" {
		return errors.New("--blobs takes a folder's whole path after three slashes, as in file:///shared/folder")
	}
	dir := filepath.FromSlash(address.Path)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !create {
		return fmt.Errorf("%w %s: %w: mount it, or make it, or add ?create=true", ErrUnreachable, b, ErrAbsent)
	}
	// A file is written beside its place, since the system's temporary folder is on another disk.
	b.objects, err = fileblob.OpenBucket(dir,
		&fileblob.Options{CreateDir: create, DirFileMode: 0o770, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	return b.explain(err)
}

func (b *Bucket) openS3(ctx context.Context, address *url.URL, create bool) (err error) {
	options := address.Query()
	options.Del("create")
	if endpoint := options.Get("endpoint"); endpoint != "" {
		at, err := url.Parse(endpoint)
		if err != nil || at.Scheme != "http" && at.Scheme != "https" || at.Host == "" {
			return errors.New("the endpoint in --blobs is not a URL such as http://host:8333")
		}
		b.name += " at " + at.Host
		// What servers other than Amazon's expect. We keep checksums of our own.
		defaults := map[string]string{
			"use_path_style": "true", "request_checksum_calculation": "when_required",
			"response_checksum_validation": "when_required",
		}
		if os.Getenv("AWS_REGION") == "" {
			defaults["region"] = "us-east-1"
		}
		for key, value := range defaults {
			if !options.Has(key) {
				options.Set(key, value)
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	// The SDK's own message would quote the whole URL.
	b.objects, err = new(s3blob.URLOpener).OpenBucketURL(ctx, &url.URL{Host: address.Host, RawQuery: options.Encode()})
	if err != nil {
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return fmt.Errorf("--blobs has an option that cannot be used: %w", err)
	}
	var client *s3.Client
	b.objects.As(&client)
	if prefix := strings.Trim(address.Path, "/"); prefix != "" {
		b.objects = blob.PrefixedBucket(b.objects, prefix+"/")
	}
	if client.Options().Region == "" {
		err = errors.New("--blobs needs the bucket's region: add ?region=eu-west-1 or the like, or set AWS_REGION")
	} else {
		if create {
			err = createMissing(ctx, client, address.Host)
		}
		if err == nil {
			_, _, err = b.objects.ListPage(ctx, blob.FirstPageToken, 1, nil)
		}
		err = b.explain(err)
	}
	if err != nil {
		return errors.Join(err, b.Close())
	}
	return nil
}

func createMissing(ctx context.Context, client *s3.Client, name string) error {
	_, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
	if _, missing := errors.AsType[*types.NotFound](err); !missing {
		return nil // listing it will tell more of any other fault
	}
	request := &s3.CreateBucketInput{Bucket: &name}
	if region := client.Options().Region; region != "us-east-1" { // which S3 refuses to be told
		request.CreateBucketConfiguration = &types.CreateBucketConfiguration{
			LocationConstraint: types.BucketLocationConstraint(region),
		}
	}
	_, err = client.CreateBucket(ctx, request)
	return err
}

// explain turns an error of the bucket into one for the user. One for a missing object matches fs.ErrNotExist.
func (b *Bucket) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	code := ""
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case code == "NoSuchBucket":
		err = fmt.Errorf("%w: make it, or add create=true to the URL", ErrAbsent)
	case gcerrors.Code(err) == gcerrors.NotFound:
		return fmt.Errorf("in %s: %w", b, fs.ErrNotExist)
	case code == "InvalidAccessKeyId", code == "SignatureDoesNotMatch", code == "AccessDenied", code == "Forbidden":
		err = fmt.Errorf("it refuses these keys (%s): check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"and that they may list, read, write and delete", code)
	case strings.Contains(err.Error(), "get credentials"): // the SDK has no type for this
		err = errors.New("no keys were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
	case isNetwork:
		err = fmt.Errorf("%w: check the endpoint, and that its server is running", network.Err)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("it did not answer in time")
	}
	return fmt.Errorf("%w %s: %w", ErrUnreachable, b, err)
}

// String names the bucket without any secret.
func (b *Bucket) String() string { return b.name }

// Close frees the bucket's connections. Closing it again does nothing.
func (b *Bucket) Close() (err error) {
	b.closing.Do(func() { err = b.objects.Close() })
	return err
}
