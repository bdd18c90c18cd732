package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	modulesFile        = "modules.json"
	sentenceConfigFile = "config_sentence_transformers.json"
)

// transformerConfigFiles are the names that sentence-transformers has used for its Transformer module's settings.
var transformerConfigFiles = []string{
	"sentence_bert_config.json", "sentence_roberta_config.json", "sentence_distilbert_config.json",
	"sentence_camembert_config.json", "sentence_albert_config.json", "sentence_xlm-roberta_config.json",
	"sentence_xlnet_config.json",
}

// sentenceSettings is what a folder's sentence-transformers files say. Without them, it says nothing.
type sentenceSettings struct {
	base      string // the subfolder of the transformer's own files
	maxLength int
	lowerCase bool
	pooling   []string
	steps     []Step
	// unpooledPrompt says that pooling is to leave out the prompt's tokens.
	unpooledPrompt bool
	answers        *answers // of a LogitScore module
	hasModules     bool
	// chats says that the text goes through the tokenizer's chat template.
	chats bool

	ModelType     string            `json:"model_type"`
	Prompts       map[string]string `json:"prompts"`
	DefaultPrompt string            `json:"default_prompt_name"`
	Similarity    string            `json:"similarity_fn_name"`
	TruncateDim   int               `json:"truncate_dim"`
	ScoreFunction string            `json:"activation_fn"`
}

func readSentenceSettings(f *folder) (*sentenceSettings, error) {
	s := &sentenceSettings{base: "."}
	var all map[string]any
	if _, err := f.readJSON(sentenceConfigFile, s, &all); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "SentenceTransformer", "CrossEncoder"}, s.ModelType) {
		return nil, fmt.Errorf("%s: a %s cannot be scored here. Use a SentenceTransformer or a CrossEncoder, "+
			"or upload its scores", sentenceConfigFile, s.ModelType)
	}
	err := refuseOtherSettings(sentenceConfigFile, all, "model_type", "prompts", "default_prompt_name",
		"similarity_fn_name", "truncate_dim", "activation_fn", "__version__", "requirements", "keep_in_fp32_modules")
	if err != nil {
		return nil, err
	}
	var modules []struct{ Path, Type string }
	if s.hasModules, err = f.readJSON(modulesFile, &modules); err != nil {
		return nil, err
	}
	for i, module := range modules {
		dir, err := f.follow(modulesFile, "", module.Path)
		if err != nil {
			return nil, err
		}
		if err := s.addModule(f, i, module.Type, dir); err != nil {
			return nil, err
		}
	}
	return s, s.readTransformer(f)
}

func (s *sentenceSettings) addModule(f *folder, index int, class, dir string) error {
	name := class[strings.LastIndex(class, ".")+1:]
	known := strings.HasPrefix(class, "sentence_transformers.")
	transformers := []string{"Transformer", "BERT", "RoBERTa", "XLMRoBERTa", "DistilBERT", "CamemBERT"}
	switch {
	case known && index == 0 && slices.Contains(transformers, name):
		s.base = dir
		return nil
	case known && index == 1 && name == "Pooling":
		return s.readPooling(f, path.Join(dir, configFile))
	case known && index == 1 && name == "LogitScore":
		var err error
		s.answers, err = readAnswers(f, dir)
		return err
	case known && s.pooling != nil && name == "Dropout":
		return nil
	case known && s.pooling != nil && stepReaders[name] != nil:
		step, err := stepReaders[name](f, dir)
		s.steps = append(s.steps, step)
		return err
	}
	return fmt.Errorf("%s: module %d, %s, is not supported there. Supported are a Transformer, then LogitScore, "+
		"or Pooling and then any of Dense, LayerNorm, Dropout and Normalize. Export the whole model to ONNX and use that file "+
		"without %[1]s, or upload its scores", modulesFile, index, class)
}

func (s *sentenceSettings) readTransformer(f *folder) error {
	for _, name := range transformerConfigFiles {
		name = path.Join(s.base, name)
		var settings struct {
			MaxLength  int                       `json:"max_seq_length"`
			LowerCase  bool                      `json:"do_lower_case"`
			Task       string                    `json:"transformer_task"`
			Output     string                    `json:"module_output_name"`
			Modalities map[string]map[string]any `json:"modality_config"`
		}
		var all map[string]any
		found, err := f.readJSON(name, &settings, &all)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		task, known := tasks[cmp.Or(settings.Task, "feature-extraction")]
		if !known {
			return unsupportedSetting(name, "transformer_task", settings.Task)
		}
		if cmp.Or(settings.Output, task.moduleOutput) != task.moduleOutput {
			return unsupportedSetting(name, "module_output_name", settings.Output)
		}
		s.maxLength, s.lowerCase = settings.MaxLength, settings.LowerCase
		s.chats = settings.Modalities["message"] != nil
		return cmp.Or(task.checkModalities(name, settings.Modalities), refuseOtherSettings(name, all,
			"max_seq_length", "do_lower_case", "transformer_task", "modality_config", "module_output_name", "unpad_inputs"))
	}
	return nil
}

// task is the output of the network that a Transformer module reads, and the name under which it passes that on.
type task struct{ networkOutput, moduleOutput string }

var tasks = map[string]task{
	"feature-extraction":      {"last_hidden_state", "token_embeddings"},
	"sequence-classification": {"logits", "scores"},
	"text-generation":         {"logits", "causal_logits"},
}

// checkModalities refuses text that takes another way through the network than the task's usual one.
func (t task) checkModalities(file string, modalities map[string]map[string]any) error {
	way := modalities["message"]
	if way == nil {
		way = modalities["text"]
	}
	other, _ := otherSetting(way, "method", "method_output_name", "format")
	usual := way["method"] == "forward" && strings.Trim(fmt.Sprint(way["method_output_name"]), "[]") == t.networkOutput
	if modalities == nil || usual && other == "" && way["format"] != "structured" {
		return nil
	}
	value, _ := json.Marshal(modalities)
	return unsupportedSetting(file, "modality_config", string(value))
}

// otherSetting returns the first setting that is switched on and is not among the known ones.
func otherSetting(settings map[string]any, known ...string) (key, value string) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value, _ := json.Marshal(settings[key])
		if !slices.Contains(known, key) && !slices.Contains([]string{"null", "false", "{}", "[]"}, string(value)) {
			return key, string(value)
		}
	}
	return "", ""
}

func refuseOtherSettings(file string, settings map[string]any, known ...string) error {
	if key, value := otherSetting(settings, known...); key != "" {
		return unsupportedSetting(file, key, value)
	}
	return nil
}

func unsupportedSetting(file, key, value string) error {
	return fmt.Errorf("%s sets %s to %s, which is not supported. Save the model without it, "+
		"or score the pairs elsewhere and upload the scores", file, key, value)
}

// oldPoolingKeys are in the order in which their results are joined.
var oldPoolingKeys = [][2]string{
	{"pooling_mode_cls_token", poolFirst}, {"pooling_mode_max_tokens", poolMax}, {"pooling_mode_mean_tokens", poolMean},
	{"pooling_mode_mean_sqrt_len_tokens", poolMeanSqrt}, {"pooling_mode_weightedmean_tokens", poolWeighted},
	{"pooling_mode_lasttoken", poolLast},
}

func (s *sentenceSettings) readPooling(f *folder, file string) error {
	var settings map[string]any
	if err := readModuleConfig(f, file, &settings); err != nil {
		return err
	}
	known := []string{"pooling_mode", "word_embedding_dimension", "embedding_dimension", "include_prompt"}
	for _, old := range oldPoolingKeys {
		known = append(known, old[0])
		if settings[old[0]] == true {
			s.pooling = append(s.pooling, old[1])
		}
	}
	if modes := settings["pooling_mode"]; modes != nil {
		list, ok := modes.([]any)
		if !ok {
			list = []any{modes}
		}
		s.pooling = nil
		for _, mode := range list {
			name := fmt.Sprint(mode)
			if !slices.ContainsFunc(oldPoolingKeys, func(old [2]string) bool { return old[1] == name }) {
				return unsupportedSetting(file, "pooling_mode", name)
			}
			s.pooling = append(s.pooling, name)
		}
	}
	if s.pooling == nil {
		s.pooling = []string{poolMean}
	}
	s.unpooledPrompt = settings["include_prompt"] == false
	return refuseOtherSettings(file, settings, known...)
}

func readModuleConfig(f *folder, file string, targets ...any) error {
	file, err := f.followFile(modulesFile, "", file)
	if err == nil {
		_, err = f.readJSON(file, targets...)
	}
	return err
}

// width is the size of the vector that the modules make from token embeddings of the given size.
func (s *sentenceSettings) width(hidden int) int {
	width := hidden * max(len(s.pooling), 1)
	for _, step := range s.steps {
		width = cmp.Or(step.Out, width)
	}
	return width
}

// checkWidths checks that each module takes what the one before it gives.
func (s *sentenceSettings) checkWidths(hidden int) error {
	width := hidden * len(s.pooling)
	for _, step := range s.steps {
		if step.In != 0 && step.In != width {
			return fmt.Errorf("%s: its %s module takes %d values, but is given %d. "+
				"Check that all the folders belong to the same model",
				modulesFile, step.Kind, step.In, width)
		}
		width = cmp.Or(step.Out, width)
	}
	return nil
}
