package model

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/model/tokenizer"
)

// moduleFolder matches the folders in which sentence-transformers saves its modules, such as 1_Pooling.
var moduleFolder = regexp.MustCompile(`^\d+_\w+$`)

// ChooseFiles picks the files to download from the slash-separated listing of a hub repository.
// It calls readConfig, for the top-level config.json, only if that is listed.
func ChooseFiles(listing []string, readConfig func() ([]byte, error)) ([]string, error) {
	cfg, base := &config{}, "."
	if slices.Contains(listing, configFile) {
		data, err := readConfig()
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", configFile, err)
		}
		if err := decodeJSON(configFile, data, cfg, &cfg.raw); err != nil {
			return nil, err
		}
		cfg.found = true
	}
	// Early versions of sentence-transformers kept the transformer, with its own config, in a subfolder.
	for _, file := range listing {
		if dir := path.Dir(file); strings.HasPrefix(dir, "0_") && moduleFolder.MatchString(dir) &&
			path.Base(file) == configFile {
			cfg, base = &config{found: true}, dir
		}
	}
	cfg.normalize()
	weights, err := chooseWeights(listing, base, cfg)
	if err != nil {
		return nil, err
	}

	var chosen []string
	for _, file := range listing {
		dir, name := path.Dir(file), path.Base(file)
		wanted := file == weights || isPartOf(weights, file) || file == modulesFile || file == sentenceConfigFile
		switch {
		case dir == base || dir == path.Dir(weights):
			wanted = wanted || name == configFile || slices.Contains(tokenizer.FileNames, name) ||
				slices.Contains(transformerConfigFiles, name) ||
				slices.Contains([]string{adapterConfigFile, adapterWeightsFile, chatTemplateFile}, name)
		case moduleFolder.MatchString(dir):
			wanted = name == configFile || name == weightsFile
			if isPickle(name) && !slices.Contains(listing, path.Join(dir, weightsFile)) {
				return nil, pickled(file, true)
			}
		}
		if wanted {
			chosen = append(chosen, file)
		}
	}
	slices.Sort(chosen)
	return chosen, nil
}

// isPartOf reports whether file holds data of the chosen weights file, going by the names that exporters give.
func isPartOf(weights, file string) bool {
	if path.Dir(file) != path.Dir(weights) {
		return false
	}
	name := path.Base(file)
	switch {
	case path.Base(weights) == indexFile:
		return strings.HasPrefix(name, "model-") && shardName.MatchString(name)
	case path.Ext(weights) != ".onnx":
		return false
	case strings.HasPrefix(file, weights) || file == strings.TrimSuffix(weights, ".onnx")+".data":
		return true // model.onnx_data, model.onnx.data, model.onnx_data_1
	}
	// PyTorch's older exporter gives each tensor of a large model a file of its own.
	return strings.HasPrefix(name, "onnx__") || strings.HasPrefix(name, "Constant_") ||
		strings.HasSuffix(name, ".weight") || strings.HasSuffix(name, ".bias")
}
