package services

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"parascope/internal/store/bucket"
	"parascope/internal/testenv"
)

var seaweed struct {
	once     sync.Once
	endpoint string
	err      error
}

// Bucket returns the URL of a new, empty prefix of a bucket in SeaweedFS. It sets the keys in this process's
// environment.
func Bucket(t testing.TB) string {
	t.Helper()
	if os.Getenv("WEED") == "none" {
		t.Skip("SeaweedFS is not installed, and .ci/run found no micromamba to install it with")
	}
	weed, err := exec.LookPath(cmp.Or(os.Getenv("WEED"), "weed"))
	if err != nil {
		testenv.Unavailable(t, "SeaweedFS is not installed: put weed on the PATH, or its path in WEED")
	}
	seaweed.once.Do(func() { seaweed.err = startSeaweed(weed) })
	if seaweed.err != nil {
		t.Fatal(seaweed.err)
	}
	return "s3://parascope/" + strings.ToLower(rand.Text()) + "?endpoint=" + seaweed.endpoint
}

func startSeaweed(weed string) error {
	// With keys at hand, and this switch besides, the SDK asks no other host for any.
	err := errors.Join(os.Setenv("AWS_ACCESS_KEY_ID", "parascope"), os.Setenv("AWS_SECRET_ACCESS_KEY", Password),
		os.Setenv("AWS_EC2_METADATA_DISABLED", "true"), os.Unsetenv("AWS_SESSION_TOKEN"), os.Unsetenv("AWS_PROFILE"))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "parascope-s3-")
	if err != nil {
		return err
	}
	ports, err := freePorts(8)
	if err != nil {
		return err
	}
	command := []string{weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.electionTimeout=100ms",
		"-master.volumeSizeLimitMB=1024", "-volume.max=100", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0"}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		command = append(command, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	seaweed.endpoint = "http://127.0.0.1:" + ports[0]
	return start(supervise(dir, "KILL", command...), func(ctx context.Context) error {
		b, err := bucket.Open(ctx, "s3://parascope?create=true&endpoint="+seaweed.endpoint, true)
		if err != nil {
			return err
		}
		return errors.Join(b.Write(ctx, "ready", []byte("yes")), b.Close())
	})
}
