package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
)

// linked is a package of the program, as `go list` describes it.
type linked struct {
	Dir        string
	EmbedFiles []string
	Module     *struct { // nil in the standard library
		Path, Version, Dir string
		Main               bool
	}
}

var licenceName = regexp.MustCompile(`(?i)^(un)?(licen[cs]e|copying|copyright|notice|patents|third.?party.?notices)`)

func isLicence(name string) bool { return licenceName.MatchString(name) && path.Ext(name) != ".go" }

// addLicences adds the licences of all that is linked into the program or embedded in it.
func (c contents) addLicences(ctx context.Context, program string) error {
	goRoot, rootErr := runGo(ctx, "env", "GOROOT")
	output, listErr := runGo(ctx, "list", "-deps", "-json=Dir,EmbedFiles,Module", program)
	if err := errors.Join(rootErr, listErr); err != nil {
		return fmt.Errorf("listing the packages of %s: %w", program, err)
	}
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var pkg linked
		if err := packages.Decode(&pkg); err != nil {
			return err
		}
		if err := c.addLicencesOf(pkg, string(goRoot)); err != nil {
			return err
		}
	}
	return nil
}

func runGo(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	return bytes.TrimSpace(output), err
}

func (c contents) addLicencesOf(pkg linked, goRoot string) error {
	if pkg.Module != nil && pkg.Module.Main {
		for _, file := range pkg.EmbedFiles {
			if folder, name := path.Split(file); isLicence(name) {
				c[path.Join("licenses", path.Base(folder), name)] = filepath.Join(pkg.Dir, file)
			}
		}
		return nil
	}
	owner, root := "go", goRoot
	if pkg.Module != nil {
		owner, root = pkg.Module.Path+"@"+pkg.Module.Version, pkg.Module.Dir
	}
	// Code that a module took from elsewhere keeps its licence in its own folder, so look all the way up.
	folder, err := filepath.Rel(root, pkg.Dir)
	found := false
	for ; err == nil; folder = filepath.Dir(folder) {
		var entries []os.DirEntry
		entries, err = os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			if !entry.IsDir() && isLicence(entry.Name()) {
				c[path.Join("licenses", owner, filepath.ToSlash(folder), entry.Name())] = filepath.Join(root, folder, entry.Name())
				found = true
			}
		}
		if folder == "." {
			break
		}
	}
	if !found {
		return errors.Join(fmt.Errorf("%s has no licence file in %s, so it cannot be passed on", owner, root), err)
	}
	return err
}
