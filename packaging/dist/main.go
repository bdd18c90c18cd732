// Dist packs a built program with ONNX Runtime, the licences, the sample data and the manual. `make dist` runs it
// from the root of the repository.
package main

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"parascope/internal/scorer/neural/ortlib"
)

// contents maps a name in the archive to the file that it is copied from.
type contents map[string]string

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: dist PROGRAM FOLDER")
	}
	archive, err := pack(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal("dist: ", err)
	}
	fmt.Println(archive)
}

func pack(ctx context.Context, program, folder string) (archive string, err error) {
	build, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", err
	}
	files := contents{filepath.Base(program): program}
	if err := errors.Join(files.addManual("."), files.addRuntime(ctx), files.addLicences(ctx, build.Path)); err != nil {
		return "", err
	}
	name := fmt.Sprintf("parascope-%s-%s-%s", strings.Trim(build.Main.Version, "()"), runtime.GOOS, runtime.GOARCH)
	return files.write(folder, name, builtAt(build))
}

// addManual adds what a reader needs from the repository, with all that is in the folders that match.
func (c contents) addManual(root string) error {
	add := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c[name] = filepath.Join(root, name)
		}
		return err
	}
	for _, pattern := range []string{"*.md", "LICENSE", "docs", "data/*.md", "data/*.?sv", "packaging/*.service"} {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		if len(names) == 0 {
			return fmt.Errorf("nothing matches %s: run this from the root of the repository", pattern)
		}
		for _, name := range names {
			if err := fs.WalkDir(os.DirFS(root), name, add); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c contents) addRuntime(ctx context.Context) error {
	cache, err := filepath.Abs(".cache")
	if err != nil {
		return err
	}
	library, err := ortlib.FetchPinned(ctx, cache, func(message string) { log.Print(message) })
	if err != nil {
		return fmt.Errorf("fetching ONNX Runtime: %w", err)
	}
	dir := filepath.Dir(library.Path)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if isLicence(name) {
			name = "licenses/onnxruntime/" + name
		}
		c[name] = filepath.Join(dir, entry.Name())
	}
	return err
}
