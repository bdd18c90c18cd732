package ortlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// route is one way to get the library: a package client, and the package to ask it for.
type route struct {
	client, pkg string
	commands    [][]string // ways to start the client, of which the first that works is used
	args        []string   // download the package into the working folder, running nothing from it
	sha256      string
	libraryDir  string   // in the package
	licences    []string // in the package
}

func (r release) routes(cuda bool) []route {
	routes := []route{pipRoute("onnxruntime", Version, r.wheel), npmRoute(r.npm)}
	if cuda {
		routes = []route{pipRoute("onnxruntime-gpu", Version, r.cudaWheel)}
	}
	return slices.DeleteFunc(routes, func(r route) bool { return r.sha256 == "" })
}

func pipRoute(pkg, version string, wheel pin) route {
	return route{
		client:   "pip",
		pkg:      pkg,
		commands: [][]string{{"pip3"}, {"pip"}, {"python3", "-m", "pip"}, {"python", "-m", "pip"}, {"py", "-m", "pip"}},
		args: []string{
			"download", "--dest", ".", "--no-deps", "--only-binary", ":all:", "--disable-pip-version-check", "--retries", "2",
			"--implementation", "cp", "--python-version", wheelPython, "--platform", wheel.target, pkg + "==" + version,
		},
		sha256:     wheel.sha256,
		libraryDir: "onnxruntime/capi",
		licences:   []string{"onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt"},
	}
}

func npmRoute(tarball pin) route {
	return route{
		client:   "npm",
		pkg:      "onnxruntime-node",
		commands: [][]string{{"npm"}},
		args: []string{
			"pack", "--ignore-scripts", "--no-update-notifier", "--loglevel=error", "--fetch-retries=0",
			"onnxruntime-node@" + Version,
		},
		sha256:     tarball.sha256,
		libraryDir: path.Join("package/bin/napi-v6", tarball.target),
		licences:   []string{"package/package.json"}, // The package states its licence nowhere else.
	}
}

// findClient asks each command for its version, since a Python may lack pip and a shim may lead nowhere.
func (r route) findClient(ctx context.Context, dir string) ([]string, error) {
	for _, command := range r.commands {
		if run(ctx, dir, slices.Concat(command, []string{"--version"})) == nil {
			return command, nil
		}
	}
	return nil, errors.New("not installed")
}

func run(ctx context.Context, dir string, command []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.WaitDelay = 2 * time.Second // A shim's child may hold the output open after a cancellation.
	output, err := cmd.CombinedOutput()
	if complaint := complaintIn(string(output)); err != nil && complaint != "" {
		return fmt.Errorf("failed with %q", complaint)
	}
	return err
}

var npmError = regexp.MustCompile(`(?m)^npm (?:err|ERR).*`)

// complaintIn picks the line of a client's output that says most: pip ends with it, and npm ends with advice.
func complaintIn(output string) string {
	const longest = 200
	lines := strings.Split(strings.TrimSpace(output), "\n")
	complaint := cmp.Or(npmError.FindString(output), lines[len(lines)-1])
	complaint = strings.TrimSpace(complaint[:min(len(complaint), longest)])
	if strings.Contains(output, "connection broken") {
		complaint += " (the connection failed)"
	}
	return complaint
}
