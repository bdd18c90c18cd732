// Package version says which release and which build of Parascope is running.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Number is the release. The newest heading of CHANGELOG.md must be the same.
const Number = "0.2.0"

// Program describes this program in one line. The build tells apart two commits of one release: it is the commit's
// tag, or else its time and hash.
func Program() string {
	build := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		build = info.Main.Version
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	return fmt.Sprintf("Parascope %s, build %s, %s, %s", Number, build, runtime.Version(), platform)
}
