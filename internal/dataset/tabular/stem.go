package tabular

import (
	"path"
	"strings"
)

// Stem drops the extensions of a data file or an archive from its name.
func Stem(name string) string {
	for {
		switch extension := path.Ext(name); strings.ToLower(extension) {
		case ".gz", ".bz2", ".zip", ".tar", ".tgz", ".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet",
			".xlsx", ".xml", ".onnx":
			if extension == name {
				return name
			}
			name = strings.TrimSuffix(name, extension)
		default:
			return name
		}
	}
}
