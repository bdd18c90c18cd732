package host

import (
	"testing"
	"testing/fstest"
)

func TestLimitsOfAContainer(t *testing.T) {
	const cores, memory = 16, 64 << 30
	for name, c := range map[string]struct {
		files  map[string]string
		cores  int
		memory int64
	}{
		"no cgroups": {nil, cores, memory},
		"no limits":  {map[string]string{"cpu.max": "max 100000", "memory.max": "max"}, cores, memory},
		"one core":   {map[string]string{"cpu.max": "100000 100000", "memory.max": "1024"}, 1, 1024},
		"a part":     {map[string]string{"cpu.max": "250000 100000"}, 3, memory},
		"too many":   {map[string]string{"cpu.max": "9900000 100000"}, cores, memory},
		"a parent's limit": {map[string]string{
			"pods/cpu.max": "200000 100000", "pods/a/cpu.max": "400000 100000", "pods/a/memory.max": "2048",
			"pods/b/memory.max": "1",
		}, 2, 2048},
		"version 1": {map[string]string{
			"cpu,cpuacct/job/cpu.cfs_quota_us": "50000", "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
			"memory/memory.limit_in_bytes": "4096",
		}, 1, 4096},
		"version 1 without limits": {map[string]string{
			"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000",
			"memory/memory.limit_in_bytes": "9223372036854771712",
		}, cores, memory},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte("3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/pods/a\n")}}
		for file, text := range c.files {
			root["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if gotCores, gotMemory := coreLimit(root, cores), memoryLimit(root, memory); gotCores != c.cores ||
			gotMemory != c.memory {
			t.Errorf("%s: %d cores and %d bytes, want %d and %d", name, gotCores, gotMemory, c.cores, c.memory)
		}
	}
}
