//go:build unix

package ortlib

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

const buildName = Version + "-linux-amd64"

func TestFetchWithPipOnce(t *testing.T) {
	m := setup(t)
	m.write("bin/pip3", []byte("#!/bin/sh\nexit 127\n"))
	m.addClient("python3", m.deliver("onnxruntime.whl"))
	m.addClient("npm", m.deliver("onnxruntime-node.tgz"))
	var heard []string
	m.Notify = func(message string) { heard = append(heard, message) }

	lib := m.mustFind("fetched with pip")
	wantEntries(t, filepath.Dir(lib.Path), "LICENSE", "libonnxruntime.so."+Version)
	wantEntries(t, m.path("cache/onnxruntime"), buildName, buildName+".lock")
	m.mustFind("in the user's cache")

	calls := m.calls()
	if len(calls) != 1 || len(heard) != 1 {
		t.Fatalf("got calls %q and messages %q", calls, heard)
	}
	for _, part := range []string{
		"python3 -m pip download", "--only-binary :all:", "--no-deps", "--platform some_linux", "onnxruntime==" + Version,
	} {
		if !strings.Contains(calls[0], part) {
			t.Errorf("%q is missing from %q", part, calls[0])
		}
	}
}

func TestFetchFallsBackToNpm(t *testing.T) {
	m := setup(t)
	m.addClient("pip", "exit 1")
	m.addClient("npm", m.deliver("onnxruntime-node.tgz"))
	wantEntries(t, filepath.Dir(m.mustFind("fetched with npm").Path), "libonnxruntime.so.1", "package.json")
	if calls := m.calls(); !strings.HasPrefix(calls[1], "npm pack --ignore-scripts") {
		t.Errorf("got calls %q", calls)
	}
}

func TestFailedFetchSaysWhyAndKeepsNothing(t *testing.T) {
	for phrase, arrange := range map[string]func(*machine){
		"SHA-256":          func(m *machine) { m.addClient("pip", m.deliver("onnxruntime_gpu.whl")) },
		"saved no package": func(m *machine) { m.addClient("pip", "") },
		`"ERROR: No match (the connection failed)"`: func(m *machine) {
			m.addClient("pip", "echo 'Retrying after connection broken'; echo 'ERROR: No match' >&2; exit 1")
		},
		`"npm error code E404"`: func(m *machine) {
			m.addClient("npm", "echo 'npm error code E404'; echo 'npm error A log is in'; exit 1")
		},
		"holds no libonnxruntime.so": func(m *machine) {
			m.release.npm.target = "linux/other"
			m.addClient("npm", m.deliver("onnxruntime-node.tgz"))
		},
	} {
		t.Run("", func(t *testing.T) {
			m := setup(t)
			arrange(m)
			_ = m.wantFailure(phrase, "Install pip or npm")
			wantEntries(t, m.path("cache/onnxruntime"), buildName+".lock")
		})
	}
}

func TestNoFetchIsTried(t *testing.T) {
	for phrase, arrange := range map[string]func(*machine){
		"not asked for":        func(m *machine) { m.NoFetch = true },
		"Install or build":     func(m *machine) { m.release = release{} },
		"HOME is not set":      func(m *machine) { m.cacheDir = "" },
		"cannot be written to": func(m *machine) { m.write("cache", nil) },
	} {
		t.Run(phrase, func(t *testing.T) {
			m := setup(t)
			m.addClient("pip", m.deliver("onnxruntime.whl"))
			arrange(m)
			_ = m.wantFailure(phrase)
			if calls := m.calls(); len(calls) > 0 {
				t.Errorf("a client was run: %q", calls)
			}
		})
	}
}

func TestDamagedCacheIsFetchedAgain(t *testing.T) {
	m := setup(t)
	m.addClient("pip", m.deliver("onnxruntime.whl"))
	if err := os.Truncate(m.mustFind("fetched with pip").Path, 10); err != nil {
		t.Fatal(err)
	}
	m.write("cache/onnxruntime/"+buildName+".partial/download/onnxruntime-half.whl", nil)
	m.mustFind("fetched with pip")
	wantEntries(t, m.path("cache/onnxruntime"), buildName, buildName+".lock")
}

func TestConcurrentFindsFetchOnce(t *testing.T) {
	m := setup(t)
	m.addClient("pip", m.deliver("onnxruntime.whl"))
	var group errgroup.Group
	for range 5 {
		group.Go(func() error {
			_, err := m.find(t.Context())
			return err
		})
	}
	if err := group.Wait(); err != nil || len(m.calls()) != 1 {
		t.Errorf("got %v after calls %q", err, m.calls())
	}
}

func TestCancelledFetchStops(t *testing.T) {
	m := setup(t)
	m.addClient("pip", m.deliver("onnxruntime.whl"))
	m.addClient("npm", m.deliver("onnxruntime-node.tgz"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m.Notify = func(string) { cancel() }
	if _, err := m.find(ctx); !errors.Is(err, context.Canceled) || len(m.calls()) > 0 {
		t.Errorf("got %v after calls %q", err, m.calls())
	}
}
