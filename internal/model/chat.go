package model

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/base/prose"
	"parascope/internal/model/tokenizer"
)

const (
	chatTemplateFile = "chat_template.jinja"
	scoreElsewhere   = "Score the pairs elsewhere and upload the scores"
)

// frame is a chat template, rendered but for the two sentences.
type frame struct {
	tokenizer *tokenizer.Tokenizer
	pieces    []string // before, between and after the sentences
	ending    []int32  // the ids that follow any second sentence
}

func (f *frame) ids(a, b string) []int32 { return f.tokenizer.Frame(f.pieces, a, b) }

// encode cuts as sentence-transformers does: from the end, and then it puts the template's ending back.
func (f *frame) encode(a, b string, maxLength int) tokenizer.Encoding {
	ids := f.ids(a, b)
	if len(ids) <= maxLength {
		return tokenizer.Encoding{IDs: ids}
	}
	kept := f.tokenizer.Cut(ids, maxLength)[:maxLength-len(f.ending)]
	return tokenizer.Encoding{IDs: append(kept, f.ending...), Truncated: true}
}

// pairRoles finds a template that is written for pairs.
var pairRoles = regexp.MustCompile(`["']document["']`)

// chooseFrame applies the chat template where sentence-transformers would: where its settings say so, or where it did
// not save the folder. A classifier's template that has no place for a pair is only its base model's, and is not used.
func (m *Model) chooseFrame(f *folder, cfg *config, s *sentenceSettings) error {
	if s.hasModules && !s.chats {
		return nil
	}
	template, err := readChatTemplate(f, s.base)
	input := "in its chat template"
	if m.answers && template != "" && !pairRoles.MatchString(template) {
		template, input = cfg.family().pairTemplate, "in the prompt that "+cfg.family().name+"'s rerankers are trained on"
	}
	switch {
	case err != nil:
		return err
	case !s.chats && (template == "" || m.Text.pairs && !pairRoles.MatchString(template)):
		return nil
	case template == "":
		return fmt.Errorf("the model reads its text through a chat template, but %s is missing. Add it", chatTemplateFile)
	case !m.Text.pairs || s.lowerCase:
		return fmt.Errorf("the model reads its text through a chat template, which is applied only for a "+
			"cross-encoder that keeps letter case. %s", scoreElsewhere)
	}
	pieces, err := renderChat(template, m.Text.prompt)
	if err != nil {
		return fmt.Errorf("the model's chat template %w. %s", err, scoreElsewhere)
	}
	made := &frame{tokenizer: m.Text.tokenizer, pieces: pieces}
	one, other := made.ids("0", "0"), made.ids("1 2 3 4", "1 2 3 4")
	for made.ending = one[max(len(one)-len(other), 0):]; !slices.Equal(made.ending, other[len(other)-len(made.ending):]); {
		made.ending = made.ending[1:]
	}
	m.Text.frame, m.Text.prompt, m.Description.Input = made, "", input
	return nil
}

func readChatTemplate(f *folder, base string) (string, error) {
	if name := path.Join(base, chatTemplateFile); f.has(name) {
		if info, err := os.Stat(f.path(name)); err != nil || info.Size() > maxSettingsBytes {
			return "", fmt.Errorf("%s is not a template of at most %d MB. %s", name, maxSettingsBytes>>20, fetchAgain)
		}
		text, err := os.ReadFile(f.use(name))
		return string(text), withoutPath(err)
	}
	var settings struct {
		Template any `json:"chat_template"`
	}
	if _, err := f.readJSON(path.Join(base, "tokenizer_config.json"), &settings); err != nil || settings.Template == nil {
		return "", err
	}
	if template, single := settings.Template.(string); single {
		return template, nil
	}
	return "", unsupportedSetting("tokenizer_config.json", "chat_template", "a list of templates")
}

// A template is a program, and nothing in a model's folder is run. So only this form of Jinja is read, which is the one
// that sentence-transformers gives for rerankers: text, and the content of a role, directly or through a variable.
var (
	jinjaTag  = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`)
	jinjaSet  = regexp.MustCompile(`(?s)^set\s+(\w+)\s*=\s*(.*)$`)
	jinjaRole = regexp.MustCompile(strings.NewReplacer(" ", `\s*`, "'", `["']`).Replace(
		`^messages \| selectattr\( 'role' , '(?:eq|equalto|==)' , '(system|query|document)' \) \| ` +
			`map\( attribute = 'content' \) \| first(?: \| default\( (?:"((?:[^"\\]|\\.)*)"|\x27([^\x27"]*)\x27) \))?$`))
	blockIndent = regexp.MustCompile(`(^|\n)[ \t]+$`)
)

// These stand for the sentences while a template is rendered. They are not UTF-8, so no template holds them.
const queryMark, documentMark = "\xff", "\xfe"

// renderChat returns the text before, between and after a pair, with whitespace handled as transformers sets Jinja to.
func renderChat(template, prompt string) ([]string, error) {
	template = strings.TrimSuffix(strings.ReplaceAll(strings.ToValidUTF8(template, ""), "\r\n", "\n"), "\n")
	roles, variables := map[string]string{
		"system":   prompt,
		"query":    queryMark,
		"document": documentMark,
	}, map[string]string{}
	usedPrompt := false
	evaluate := func(expression string) (string, bool) {
		match := jinjaRole.FindStringSubmatch(expression)
		if match == nil {
			value, known := variables[expression]
			return value, known
		}
		usedPrompt = usedPrompt || match[1] == "system"
		fallback, err := strconv.Unquote(`"` + match[2] + match[3] + `"`)
		return cmp.Or(roles[match[1]], fallback), err == nil
	}

	var out strings.Builder
	for {
		at := jinjaTag.FindStringIndex(template)
		if at == nil {
			break
		}
		if out.Len() > maxSettingsBytes {
			return nil, errors.New("is too long")
		}
		text, tag := template[:at[0]], template[at[0]:at[1]]
		template = template[at[1]:]
		code := strings.TrimSpace(strings.Trim(tag[2:len(tag)-2], "-"))
		value, known := "", tag[1] == '#'
		if set := jinjaSet.FindStringSubmatch(code); tag[1] == '%' && set != nil {
			variables[set[1]], known = evaluate(set[2])
		} else if tag[1] == '{' {
			value, known = evaluate(code)
		}
		if !known {
			return nil, fmt.Errorf("has %s, and only text and the content of the roles system, query and document are read",
				prose.Shorten(tag, 80))
		}
		if tag[1] != '{' {
			text, template = blockIndent.ReplaceAllString(text, "$1"), strings.TrimPrefix(template, "\n")
		}
		if tag[2] == '-' {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		if tag[len(tag)-3] == '-' {
			template = strings.TrimLeftFunc(template, unicode.IsSpace)
		}
		out.WriteString(text + value)
	}
	before, rest, _ := strings.Cut(out.String()+template, queryMark)
	between, after, found := strings.Cut(rest, documentMark)
	switch {
	case !found || !utf8.ValidString(before+between+after):
		return nil, errors.New("does not hold the query and then the document, each once")
	case prompt != "" && !usedPrompt:
		return nil, errors.New("has no place for a prompt")
	}
	return []string{before, between, after}, nil
}
