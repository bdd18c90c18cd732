package neural

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// The child runs graphs that users upload, so it inherits only what a loader, a GPU or the Go runtime reads.
var (
	inheritedVariables = []string{
		"PATH", "HOME", "LANG", "TMPDIR", "TMP", "TEMP", "SYSTEMROOT", "WINDIR", "USERPROFILE", "LOCALAPPDATA", "APPDATA",
		"GOMAXPROCS", "GODEBUG", "GOTRACEBACK", "GORACE", "GOCOVERDIR", "GLIBC_TUNABLES",
	}
	inheritedPrefixes = []string{
		"LD_", "DYLD_", "NIX_LD", "LC_", "MALLOC_", "CUDA", "CUDNN_", "CUBLAS_", "NVIDIA_", "ORT_",
	}
	// secretName catches such as NVIDIA_API_KEY among those.
	secretName = regexp.MustCompile(`KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH`)
)

// childEnvironment relies on the last of two equal names being the one that counts.
func childEnvironment(parent, libraryDirs []string) []string {
	var env []string
	searched := slices.Clone(libraryDirs)
	for _, entry := range parent {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		prefixed := slices.ContainsFunc(inheritedPrefixes, func(prefix string) bool {
			return strings.HasPrefix(name, prefix)
		})
		if slices.Contains(inheritedVariables, name) || prefixed && !secretName.MatchString(name) {
			env = append(env, entry)
		}
		if name == libraryPathVariable && value != "" {
			searched = append(searched, value)
		}
	}
	if len(libraryDirs) > 0 {
		env = append(env, libraryPathVariable+"="+strings.Join(searched, string(os.PathListSeparator)))
	}
	return append(env, "ORT_DISABLE_TELEMETRY=1", childVariable+"=1")
}
