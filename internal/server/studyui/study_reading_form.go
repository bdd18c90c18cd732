package studyui

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/importer"
	"parascope/internal/dataset/tabular"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

// readingForm is the part of a study's preview in which the user says how its files are read.
// A field left empty keeps what was found, so an answer about one column lets the others be found anew.
type readingForm struct {
	Fields        url.Values
	Read          *importer.Result
	Question      *importer.Question
	judgmentsOnly bool
}

// menu is a select element.
type menu struct {
	Label, Name, Chosen string
	Found               string // the caption of the empty choice
	Options             []menuOption
	Required            bool
}

type menuOption struct{ Value, Caption string }

func (f readingForm) menu(label, name, found string, options ...menuOption) menu {
	return menu{Label: label, Name: name, Chosen: f.Fields.Get(name), Found: cmp.Or(found, "Choose…"), Options: options}
}

func (f readingForm) asks(kind importer.QuestionKind, place int) bool {
	return f.Question != nil && f.Question.Kind == kind && (place < 0 || f.Question.Place == place)
}

// fileForm holds the menus about one file.
type fileForm struct {
	importer.Reading
	NameField    string
	Asked        bool
	About        []menu // the file as a whole
	Usual, Rarer []menu // its columns
}

const (
	usualRoles   = 9   // the first of importer.Roles
	choicesShown = 400 // columns in a menu
)

// Files returns the forms of the files that have been opened.
func (f readingForm) Files() (files []fileForm) {
	for place, reading := range f.Read.Files {
		file := fileForm{
			Reading: reading, NameField: uploads.FileField(place, "name"), About: f.aboutFile(place),
			Asked: f.Question != nil && f.Question.Place == place,
		}
		for i, role := range importer.Roles {
			switch menus := f.columnMenus(place, role); {
			case reading.Choices == nil || !reading.Kind.Takes(role) || (reading.Like != "" && !file.Asked):
			case i < usualRoles || reading.Columns[role] != nil || menus[0].Chosen != "":
				file.Usual = append(file.Usual, menus...)
			default:
				file.Rarer = append(file.Rarer, menus...)
			}
		}
		files = append(files, file)
	}
	return files
}

func (f readingForm) aboutFile(place int) (menus []menu) {
	reading := f.Read.Files[place]
	offer := func(kind importer.QuestionKind, label string, options ...menuOption) {
		m := f.menu(label, uploads.FileField(place, string(kind)), "", options...)
		if m.Required = f.asks(kind, place); !m.Required {
			m.Found = "Find it"
		}
		menus = append(menus, m)
	}
	sheets := reading.Sheets
	if f.asks(importer.AskSheet, place) {
		sheets = slices.DeleteFunc(slices.Clone(f.Question.Choices),
			func(name string) bool { return name == importer.AllSheets })
	}
	if len(sheets) > 1 || f.asks(importer.AskSheet, place) {
		offer(importer.AskSheet, "Table to read",
			append(optionsOf(sheets, nil), menuOption{importer.AllSheets, "All, each as a condition"})...)
	}
	if f.asks(importer.AskEncoding, place) {
		offer(importer.AskEncoding, "Character set", optionsOf(f.Question.Choices, f.Question.Samples)...)
	} else if f.Fields.Get(uploads.FileField(place, "encoding")) != "" {
		offer(importer.AskEncoding, "Character set", optionsOf(tabular.Encodings, nil)...)
	}
	if reading.Format == tabular.Delimited || reading.Format == tabular.XLSX || f.asks(importer.AskHeader, place) ||
		f.Fields.Get(uploads.FileField(place, "header")) != "" {
		offer(importer.AskHeader, "The first row is", menuOption{tabular.Yes, "A header"}, menuOption{tabular.No, "Data"})
	}
	if !f.judgmentsOnly && reading.Choices != nil {
		kinds := []menuOption{
			{string(importer.Paraphrases), "Paraphrases"}, {string(importer.Judgments), "Judgments"},
			{string(importer.Workers), "Workers' time and pay"},
		}
		m := f.menu("It holds", uploads.FileField(place, "kind"), "Find it", kinds...)
		if m.Required = f.asks(importer.AskKind, place); m.Required {
			m.Found = "Choose…"
		} else if m.Chosen == "" && reading.Kind != "" {
			m.Found = "Found: " + string(reading.Kind)
		}
		menus = append(menus, m)
	}
	return menus
}

func optionsOf(values, samples []string) (options []menuOption) {
	for i, value := range values {
		if options = append(options, menuOption{value, value}); samples != nil {
			options[i].Caption += " · " + prose.Shorten(samples[i], 40)
		}
	}
	return options
}

// columnMenus gives a role that takes several columns a menu for each one chosen, and one more.
func (f readingForm) columnMenus(place int, role importer.Role) (menus []menu) {
	reading := f.Read.Files[place]
	m := f.menu(role.Label(), uploads.FileField(place, string(role)), "Not found", menuOption{uploads.NoColumn, "None"})
	for _, choice := range reading.Choices[:min(len(reading.Choices), choicesShown)] {
		m.Options = append(m.Options,
			menuOption{choice.Name, strings.TrimSuffix(choice.Name+" · "+prose.Shorten(choice.Sample, 40), " · ")})
	}
	chosen := site.NonEmpty(f.Fields[m.Name])
	if len(chosen) == 0 {
		if found := reading.Columns[role]; found != nil {
			m.Found = "Found: " + strings.Join(found, ", ")
		}
		m.Chosen = ""
		return []menu{m}
	}
	for _, name := range chosen {
		m.Chosen, m.Found = name, "Find it"
		menus = append(menus, m)
		m.Label = role.Label() + ", another column"
	}
	if role.Several() && !slices.Contains(chosen, uploads.NoColumn) {
		m.Chosen, m.Found, m.Options = "", "No more", m.Options[1:]
		menus = append(menus, m)
	}
	return menus
}

// wordForm is a menu of what one value in a column of verdicts means.
type wordForm struct {
	importer.Word
	Menu menu
}

// Words returns a form for each value, once for all the files.
func (f readingForm) Words() (words []wordForm) {
	for _, file := range f.Read.Files {
		for _, word := range file.Words {
			name := uploads.WordField(word.Role, word.Value)
			if at := slices.IndexFunc(words, func(other wordForm) bool {
				return strings.EqualFold(other.Menu.Name, name)
			}); at >= 0 {
				words[at].Count += word.Count
				continue
			}
			role := string(word.Role)
			m := f.menu("What "+word.Value+" says of being "+role, name, "",
				menuOption{string(importer.Yes), word.Role.Label()},
				menuOption{string(importer.No), "Not " + role}, menuOption{string(importer.None), "No verdict"},
				menuOption{string(importer.Other), "Not " + role + ", unless another label says so"})
			if m.Required = word.Meaning == ""; !m.Required && m.Chosen == "" {
				at := slices.IndexFunc(m.Options, func(option menuOption) bool { return option.Value == string(word.Meaning) })
				m.Found = "Found: " + strings.ToLower(m.Options[at].Caption)
			}
			words = append(words, wordForm{word, m})
		}
	}
	return words
}

// AsksWords is true while some value's meaning is in question.
func (f readingForm) AsksWords() bool { return f.asks(importer.AskWords, -1) }

// AsksSkips is true once consent to losing rows has been asked for.
func (f readingForm) AsksSkips() bool {
	return f.asks(importer.AskSkips, -1) || f.Fields.Get("skip_bad_rows") != ""
}

// Spellings returns the menus about dates and numbers that are, or have been, in question.
func (f readingForm) Spellings() (menus []menu) {
	for _, m := range []menu{
		f.menu("Dates", "dates", "", menuOption{importer.DayFirst, "Day first: 03/04 is 3 April"},
			menuOption{importer.MonthFirst, "Month first: 03/04 is 4 March"}),
		f.menu("Decimal mark", "decimal", "", menuOption{importer.DecimalPoint, "Point: 1,250 is 1250"},
			menuOption{importer.DecimalComma, "Comma: 1,250 is 1¼"}),
	} {
		if m.Required = f.asks(importer.QuestionKind(m.Name), -1); m.Required || m.Chosen != "" {
			menus = append(menus, m)
		}
	}
	return menus
}

// Unshown returns the answers about the files after the one in question, for the form to carry along.
func (f readingForm) Unshown() url.Values {
	kept := url.Values{}
	for place := len(f.Read.Files); place < importer.MaxFiles; place++ {
		for name, values := range f.Fields {
			if strings.HasPrefix(name, uploads.FileField(place, "")) {
				kept[name] = values
			}
		}
	}
	return kept
}
