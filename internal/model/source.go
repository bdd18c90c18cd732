package model

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	exportCommand  = "optimum-cli export onnx --model MODEL OUT"
	convertCommand = `python -c "import sys, transformers as t; m = sys.argv[1]; ` +
		`getattr(t, (t.AutoConfig.from_pretrained(m).architectures or ` +
		`['AutoModel'])[0]).from_pretrained(m).save_pretrained(sys.argv[2]); ` +
		`t.AutoTokenizer.from_pretrained(m).save_pretrained(sys.argv[2])" MODEL OUT`
	convertSentenceCommand = `python -c "import sys, sentence_transformers as s; ` +
		`s.SentenceTransformer(sys.argv[1]).save(sys.argv[2])" MODEL OUT`
)

// chooseWeights picks the file to run from those listed: safetensors if we build the architecture, or else an ONNX
// export. The model's config.json lies in base.
func chooseWeights(listing []string, base string, cfg *config) (string, error) {
	safetensors, ambiguous := findSafetensors(listing, base)
	unbuildable := cfg.checkBuildable()
	if !cfg.found {
		unbuildable = fmt.Errorf("%s is missing", configFile)
	}
	if safetensors != "" && unbuildable == nil {
		return safetensors, nil
	}
	if export, err := findExport(listing, base); export != "" || err != nil {
		return export, err
	}

	pickle := findFile(listing, base, isPickle)
	switch {
	case ambiguous != nil:
		return "", ambiguous
	case slices.Contains(listing, path.Join(base, adapterConfigFile)) && safetensors == "" && pickle == "":
		return "", errors.New("this is a PEFT adapter, without the model that it adapts. " +
			"Put that model's files beside it. Or: " + mergeAdapter)
	case safetensors != "" && !cfg.found:
		return "", fmt.Errorf("%w. Add the one that was saved with %s", unbuildable, safetensors)
	case cfg.found && unbuildable != nil && cmp.Or(safetensors, pickle) != "":
		return "", fmt.Errorf("%w, and the model has no ONNX export. Make one, and use the folder OUT: %s",
			unbuildable, exportCommand)
	case pickle != "":
		return "", pickled(pickle, slices.Contains(listing, modulesFile))
	}
	if other := findFile(listing, base, isOtherFramework); other != "" {
		return "", fmt.Errorf("%s holds weights in a format that cannot be run here. Save the model as safetensors or ONNX, "+
			"or score the pairs elsewhere and upload the scores", other)
	}
	return "", fmt.Errorf("there is no model here: neither %s nor an .onnx file. "+
		"Use the folder that save_pretrained wrote", weightsFile)
}

func pickled(name string, sentenceTransformer bool) error {
	command := convertCommand
	if sentenceTransformer {
		command = convertSentenceCommand
	}
	return fmt.Errorf("%s holds pickled weights, which can run code and are never loaded. If you trust them, "+
		"convert them and use the folder OUT: %s", name, command)
}

func isPickle(name string) bool {
	extension := path.Ext(name)
	return strings.HasPrefix(name, "pytorch_model") && extension == ".bin" ||
		name == "model.bin" || slices.Contains([]string{".pt", ".pth", ".ckpt", ".pkl"}, extension) && !isTrainingState(name)
}

func isTrainingState(name string) bool {
	return name == "optimizer.pt" || name == "scheduler.pt" || name == "scaler.pt" || strings.HasPrefix(name, "rng_state")
}

func isOtherFramework(name string) bool {
	return slices.Contains([]string{".h5", ".keras", ".msgpack", ".gguf", ".tflite", ".pb"}, path.Ext(name))
}

// filesIn returns the listed files directly inside dir whose names match.
func filesIn(listing []string, dir string, matches func(name string) bool) []string {
	var found []string
	for _, file := range listing {
		if path.Dir(file) == path.Clean(dir) && matches(path.Base(file)) {
			found = append(found, file)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func findFile(listing []string, dir string, matches func(name string) bool) string {
	return cmp.Or(filesIn(listing, dir, matches)...)
}

var shardName = regexp.MustCompile(`-\d+-of-\d+\.safetensors$`)

func findSafetensors(listing []string, base string) (string, error) {
	for _, name := range []string{weightsFile, indexFile} {
		if name = path.Join(base, name); slices.Contains(listing, name) {
			return name, nil
		}
	}
	others := filesIn(listing, base, func(name string) bool {
		return path.Ext(name) == ".safetensors" && !strings.HasPrefix(name, "adapter_")
	})
	switch {
	case slices.ContainsFunc(others, shardName.MatchString):
		return "", fmt.Errorf("%s is a shard, but %s is missing. Add it to the model's folder", others[0], indexFile)
	case len(others) > 1:
		return "", fmt.Errorf("there are several weights files (%s). Rename the one to use to %s",
			strings.Join(others, ", "), weightsFile)
	}
	return cmp.Or(others...), nil
}

// alteredExport matches the names of exports that are quantized, halved or rewritten for some hardware.
var alteredExport = regexp.MustCompile(`(?i)quant|int8|int4|fp16|bf16|bnb4|[_.-]q\d|[_.-]O[1-4]\.|optimized`)

// findExport prefers the plain fp32 export, and takes an altered one only if it is the only one.
func findExport(listing []string, base string) (string, error) {
	var all []string
	for _, dir := range exportFolders(base) {
		if name := path.Join(dir, "model.onnx"); slices.Contains(listing, name) {
			return name, nil
		}
		all = append(all, filesIn(listing, dir, func(name string) bool { return path.Ext(name) == ".onnx" })...)
	}
	plain := slices.DeleteFunc(slices.Clone(all), alteredExport.MatchString)
	switch {
	case len(plain) == 1:
		return plain[0], nil
	case len(all) > 1:
		return "", fmt.Errorf("there are several ONNX files (%s). Name the one to use, or rename it to model.onnx",
			strings.Join(all, ", "))
	}
	return cmp.Or(all...), nil
}

func exportFolders(base string) []string {
	if base == "." {
		return []string{".", "onnx"}
	}
	return []string{base, path.Join(base, "onnx"), "onnx"}
}

func (m *Model) openNetwork(f *folder, cfg *config, base string) error {
	var file string
	var err error
	if m.Options.ONNXFile == "" {
		file, err = chooseWeights(f.list(append(exportFolders(base), ".")...), base, cfg)
	} else if file, err = localName("the choice of ONNX file", "", m.Options.ONNXFile); err == nil && !f.has(file) {
		err = fmt.Errorf("the model's folder has no file %s", file)
	}
	if err != nil {
		return err
	}

	lora, err := readAdapter(f, base)
	if err != nil {
		return err
	}

	if m.Options.ONNXFile != "" || path.Ext(file) == ".onnx" {
		if lora != nil {
			return fmt.Errorf("there is an adapter beside %s, and an export runs as it was exported. "+
				"If the export has it merged in, remove %s", file, adapterConfigFile)
		}
		m.Description.Format = FormatONNX
		m.network, err = openExport(f, cfg, file)
	} else {
		m.Description.Format = FormatSafetensors
		m.network, err = openEncoder(f, cfg, file, lora)
	}
	m.Description.Architecture = cmp.Or(cfg.family().name, cfg.ModelType, "unknown")
	if lora != nil {
		m.Description.Architecture += " with a LoRA adapter"
	}
	return err
}
