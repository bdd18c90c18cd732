package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// settings is what transformers keeps beside the tokenizer proper. A nil field was not stated.
type settings struct {
	Class              string                   `json:"tokenizer_class"`
	Lowercase          *bool                    `json:"do_lower_case"`
	StripAccents       statedBool               `json:"strip_accents"`
	ChineseChars       *bool                    `json:"tokenize_chinese_chars"`
	KeepAccents        *bool                    `json:"keep_accents"`
	SplitByPunctuation *bool                    `json:"split_by_punct"`
	AddPrefixSpace     *bool                    `json:"add_prefix_space"`
	SplitSpecialTokens bool                     `json:"split_special_tokens"`
	TruncationSide     string                   `json:"truncation_side"`
	MaxLength          float64                  `json:"model_max_length"`
	OldMaxLength       float64                  `json:"max_len"`
	AddedByID          map[int32]addedTokenSpec `json:"added_tokens_decoder"`
	Inputs             []string                 `json:"model_input_names"`
	Backend            string                   `json:"backend"` // which only transformers 5 writes
	Code               any                      `json:"auto_map"`

	modelType  string
	sendsTypes bool
	lostTypes  bool
	specials   specialTokens
	oldAdded   map[string]int32 // added_tokens.json
}

// statedBool tells a null from an absent key.
type statedBool struct {
	value   *bool
	present bool
}

func (s *statedBool) UnmarshalJSON(data []byte) error {
	s.present = true
	return json.Unmarshal(data, &s.value)
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func readSettings(f *folder) (*settings, error) {
	var s settings
	if err := f.decode(settingsFile, &s, &s.specials); err != nil {
		return nil, err
	}
	if s.Code != nil {
		return nil, damaged(settingsFile, unsupported("tokenizer with code of its own, named in", "auto_map"))
	}
	// added_tokens_decoder took the place of these two files.
	if s.AddedByID == nil {
		if err := f.decode(specialTokensFile, &s.specials); err != nil {
			return nil, err
		}
		if err := f.decode(addedTokensFile, &s.oldAdded); err != nil {
			return nil, err
		}
	}
	var config struct {
		ModelType string `json:"model_type"`
		Class     string `json:"tokenizer_class"`
		SavedBy   string `json:"transformers_version"`
	}
	if err := f.decode(modelConfigFile, &config); err != nil {
		return nil, err
	}
	s.modelType, s.Class = config.ModelType, cmp.Or(s.Class, config.Class)
	class := strings.TrimSuffix(s.Class, "Fast")
	major, _ := strconv.Atoi(strings.Split(config.SavedBy, ".")[0])
	s.lostTypes = s.Inputs == nil && (major >= 5 || s.Backend != "") && slices.Contains(untypedSince5, class)
	s.sendsTypes = slices.Contains(s.Inputs, "token_type_ids") ||
		s.Inputs == nil && !s.lostTypes && !slices.Contains(untypedClasses, class)
	if side := s.TruncationSide; side != "" && side != "left" && side != "right" {
		return nil, fmt.Errorf(`%s: truncation_side is %q; set it to "left" or "right"`, settingsFile, side)
	}
	return &s, nil
}

// maxLength is 0 for the 1e30 that transformers writes to mean no limit.
func (s *settings) maxLength() int {
	const noLimit = 1e9
	if length := cmp.Or(s.MaxLength, s.OldMaxLength); length > 0 && length < noLimit {
		return int(length)
	}
	return 0
}

// addedTokens merges the lists of added tokens, in the order of their ids.
// The options in added_tokens_decoder outrank those in tokenizer.json, which outrank added_tokens.json.
func (s *settings) addedTokens(inTokenizerFile []addedTokenSpec) []addedTokenSpec {
	var tokens []addedTokenSpec
	special := map[string]bool{}
	for _, token := range s.specials.all() {
		special[token.Content] = true
	}
	for _, content := range slices.Sorted(maps.Keys(s.oldAdded)) {
		tokens = append(tokens, addedTokenSpec{ID: s.oldAdded[content], Content: content, Special: special[content]})
	}
	tokens = append(tokens, inTokenizerFile...)
	for id, token := range s.AddedByID {
		token.ID = id
		tokens = append(tokens, token)
	}
	slices.SortStableFunc(tokens, func(a, b addedTokenSpec) int { return cmp.Compare(a.ID, b.ID) })
	return tokens
}

// roles lists the standard special tokens, in the order in which transformers numbers new ones.
var roles = []string{"bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"}

// specialTokens gathers the keys that name special tokens. A later file overrides an earlier one.
type specialTokens struct {
	byRole map[string]addedTokenSpec
	extra  []addedTokenSpec
}

func (s *specialTokens) UnmarshalJSON(data []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	if s.byRole == nil {
		s.byRole = map[string]addedTokenSpec{}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if err := s.read(key, fields[key]); err != nil {
			return fmt.Errorf("%s does not hold tokens", key)
		}
	}
	return nil
}

func (s *specialTokens) read(key string, value json.RawMessage) error {
	isList := key == "additional_special_tokens" || key == "extra_special_tokens"
	switch {
	case isList && value[0] == '{':
		return json.Unmarshal(value, &s.byRole)
	case isList:
		var tokens []addedTokenSpec
		err := json.Unmarshal(value, &tokens)
		s.extra = append(s.extra, tokens...)
		return err
	case slices.Contains(roles, key), strings.HasSuffix(key, "_token") && value[0] == '"':
		var token addedTokenSpec
		err := json.Unmarshal(value, &token)
		s.byRole[key] = token
		return err
	}
	return nil
}

// all returns the standard roles first, then any others, then the extra tokens.
func (s *specialTokens) all() []addedTokenSpec {
	var tokens []addedTokenSpec
	for _, role := range roles {
		tokens = append(tokens, s.byRole[role])
	}
	for _, role := range slices.Sorted(maps.Keys(s.byRole)) {
		if !slices.Contains(roles, role) {
			tokens = append(tokens, s.byRole[role])
		}
	}
	return append(tokens, s.extra...)
}
