package host

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
)

// Cores returns how many threads can be busy at once. Go heeds a container's limit too, but never goes below two.
func Cores() int { return coreLimit(os.DirFS("/"), runtime.GOMAXPROCS(0)) }

func coreLimit(root fs.FS, cores int) int {
	for _, dir := range cgroupFolders(root, "cpu") {
		// Without a limit the quota reads "max" or -1.
		var quota, period int
		_, _ = fmt.Sscan(readFiles(root, dir, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"), &quota, &period)
		if quota > 0 && period > 0 {
			cores = min(cores, (quota+period-1)/period)
		}
	}
	return cores
}

func memoryLimit(root fs.FS, bytes int64) int64 {
	for _, dir := range cgroupFolders(root, "memory") {
		var limit int64
		if _, err := fmt.Sscan(readFiles(root, dir, "memory.max", "memory.limit_in_bytes"), &limit); err == nil {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}

// cgroupFolders lists where Linux may keep our limits, in either version of cgroups: in our group and
// in those above it.
func cgroupFolders(root fs.FS, controller string) []string {
	const mount = "sys/fs/cgroup"
	folders := []string{mount, path.Join(mount, controller)}
	for line := range strings.Lines(readFiles(root, "proc/self", "cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !strings.Contains(","+fields[1]+",", ","+controller+",") {
			continue
		}
		for group := path.Clean("/" + fields[2]); group != "/"; group = path.Dir(group) {
			folders = append(folders, path.Join(mount, fields[1], group))
		}
	}
	return folders
}

// readFiles joins those of the files that exist.
func readFiles(root fs.FS, dir string, names ...string) (all string) {
	for _, name := range names {
		text, _ := fs.ReadFile(root, path.Join(dir, name))
		all += string(text)
	}
	return all
}
