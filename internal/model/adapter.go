package model

import (
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/model/safetensors"
)

const (
	adapterConfigFile  = "adapter_config.json"
	adapterWeightsFile = "adapter_model.safetensors"
	mergeAdapter       = "Save the result of merge_and_unload(), with its tokenizer, into an empty folder, and use that"
)

// adapter is a PEFT adapter that lies beside the weights, where transformers would apply it.
type adapter struct {
	Type          string             `json:"peft_type"`
	Task          string             `json:"task_type"`
	Alpha         float64            `json:"lora_alpha"`
	AlphaPatterns map[string]float64 `json:"alpha_pattern"`
	Stabilized    bool               `json:"use_rslora"`
	Start         any                `json:"init_lora_weights"`

	weights *weights
}

// adapterSettings are read, or bear only on training, or only choose the tensors that the adapter's file holds.
var adapterSettings = []string{
	"peft_type", "task_type", "lora_alpha", "alpha_pattern", "use_rslora", "init_lora_weights",
	"auto_mapping", "base_model_name_or_path", "revision", "peft_version", "inference_mode", "lora_dropout",
	"eva_config", "megatron_core", "qalora_group_size", "enable_lora", "merge_weights",
	"r", "rank_pattern", "bias", "target_modules", "exclude_modules", "modules_to_save", "layers_to_transform",
	"layers_pattern",
}

// readAdapter returns nil if there is none.
func readAdapter(f *folder, base string) (*adapter, error) {
	a, file := &adapter{Alpha: 8}, path.Join(base, adapterConfigFile)
	var all map[string]any
	if found, err := f.readJSON(file, a, &all); !found || err != nil {
		return nil, err
	}
	key, value := otherSetting(all, adapterSettings...)
	// The other ways to start an adapter also alter the weights under it.
	if !slices.Contains([]string{"<nil>", "true", "false", "gaussian", "eva", "orthogonal"}, fmt.Sprint(a.Start)) {
		key, value = "init_lora_weights", fmt.Sprint(a.Start)
	}
	if a.Type != "LORA" {
		key, value = "peft_type", fmt.Sprintf("%q", a.Type)
	}
	if key != "" {
		return nil, fmt.Errorf("%s sets %s to %s, and only plain LoRA is merged here. %s", file, key, value, mergeAdapter)
	}
	if pickle := path.Join(base, "adapter_model.bin"); f.has(pickle) && !f.has(path.Join(base, adapterWeightsFile)) {
		return nil, fmt.Errorf("%s holds pickled weights, which can run code and are never loaded. %s", pickle, mergeAdapter)
	}
	file, err := f.followFile(file, base, adapterWeightsFile)
	if err == nil {
		a.weights, err = readWeights(f, file)
	}
	return a, err
}

// mergeInto updates the matrices that the adapter has factors for, and replaces the tensors that it holds whole.
func (a *adapter) mergeInto(w *weights, prefix string) error {
	inModel := func(name string) string {
		return strings.Replace(strings.TrimPrefix(name, "base_model.model."), ".base_layer.", ".", 1)
	}
	names := slices.Sorted(maps.Keys(a.weights.tensors))
	for _, name := range names {
		if !strings.Contains(name, ".lora_") {
			w.tensors[strings.TrimPrefix(inModel(name), prefix)] = a.weights.tensors[name]
			a.weights.taken[name] = true
		}
	}
	for _, name := range names {
		layer, isFactor := strings.CutSuffix(name, ".lora_A.weight")
		target := strings.TrimPrefix(inModel(layer), prefix) + ".weight"
		matrix := w.tensors[target]
		if !isFactor || len(matrix.Shape) != 2 {
			continue
		}
		down := a.weights.take(name, anySize, int(matrix.Shape[1]))
		up := a.weights.take(layer+".lora_B.weight", rows(matrix), rows(down))
		scale, err := a.scale(inModel(layer), rows(down))
		if err != nil {
			return err
		}
		matrix.Update = &safetensors.LowRank{Up: up, Down: down, Scale: scale}
		w.tensors[target] = matrix
	}
	for _, name := range names {
		if !a.weights.taken[name] {
			return fmt.Errorf("%s holds %q, which adapts no linear layer of these weights. %s", a.weights.file, name,
				mergeAdapter)
		}
	}
	return a.weights.err
}

func (a *adapter) scale(layer string, rank int) (float32, error) {
	alpha := a.Alpha
	for _, pattern := range slices.Sorted(maps.Keys(a.AlphaPatterns)) { // as PEFT saves them
		matches, err := regexp.MatchString(`^(.*\.)?(`+pattern+`)$`, layer)
		if err != nil {
			return 0, fmt.Errorf("%s: the alpha_pattern %q cannot be read. %s", adapterConfigFile, pattern, mergeAdapter)
		}
		if matches {
			alpha = a.AlphaPatterns[pattern]
			break
		}
	}
	if a.Stabilized {
		return float32(alpha / math.Sqrt(float64(rank))), nil
	}
	return float32(alpha / float64(rank)), nil
}
