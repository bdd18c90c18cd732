package export

import (
	"io"
	"strings"
	"testing"
)

var sampleSheet = Sheet{
	Title:       "Table 2. QQP → PAWS",
	Header:      []string{"Model", "Accuracy", "F1"},
	Rows:        [][]string{{"bert_base", "32.94", "42.68"}, {"[bow]", "–"}},
	TextColumns: 1,
	Note:        "1. Intervals are 95%.",
}

func TestSheets(t *testing.T) {
	for format, want := range map[Format]string{
		Markdown: `### Table 2. QQP → PAWS

| Model      | Accuracy |    F1 |
| :--------- | -------: | ----: |
| bert\_base |    32.94 | 42.68 |
| \[bow\]    |        – |       |

1\. Intervals are 95%.

|      |
| ---: |
`,
		LaTeX: `\begin{table*}[tp]
  \centering
  \caption{QQP $\rightarrow$ PAWS}
  \smallskip
  \footnotesize\setlength{\tabcolsep}{2pt}
  \begin{tabular}{
      p{\dimexpr0.374\textwidth-2\tabcolsep}
      p{\dimexpr0.312\textwidth-2\tabcolsep}
      p{\dimexpr0.312\textwidth-2\tabcolsep}}
    \toprule
    \raggedright Model & \raggedleft Accuracy & \raggedleft F1 \tabularnewline
    \midrule
    \raggedright bert\_base & \raggedleft 32.94 & \raggedleft 42.68 \tabularnewline
    \raggedright {}[bow] & \raggedleft \textendash{} & \raggedleft  \tabularnewline
    \bottomrule
  \end{tabular}
  \par\smallskip
  1. Intervals are 95\%.\par
\end{table*}

\begin{table*}[tp]
  \centering
  \footnotesize\setlength{\tabcolsep}{2pt}
  \begin{tabular}{
      p{\dimexpr0.999\textwidth-2\tabcolsep}}
    \toprule
    \raggedleft  \tabularnewline
    \midrule
    \bottomrule
  \end{tabular}
\end{table*}
`,
	} {
		var got strings.Builder
		if err := WriteSheets(&got, format, sampleSheet, Sheet{}); err != nil || got.String() != want {
			t.Errorf("%s: error %v, got\n%s", format, err, got.String())
		}
	}
	if err := WriteSheets(io.Discard, HTML, sampleSheet); err == nil ||
		!strings.Contains(err.Error(), `"html": choose md or tex`) {
		t.Errorf("HTML gave %v", err)
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		`a|b\|c`:                    `a\|b\\\|c`,
		"<img src=x> &amp;":         "&lt;img src=x&gt; &amp;amp;",
		"![a](b) *c* _d_ `e` ~~f~~": "!\\[a\\](b) \\*c\\* \\_d\\_ \\`e\\` \\~\\~f\\~\\~",
		"http://a.test www.a.test":  `http\://a.test www\.a.test`,
		"$x$ @you #1":               `\$x\$ \@you \#1`,
		"one\r\n\n# two\x00\u2028.": `one \# two .`,
	} {
		if got := escapeMarkdown(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	for note, want := range map[string]string{
		"- a": `\- a`, "12) a": `12\) a`, "    code": "code", "0.5 is the default": "0.5 is the default",
	} {
		if got := markdownSheet(Sheet{Note: note}); !strings.HasSuffix(got, "\n\n"+want+"\n") {
			t.Errorf("the note %q gives %s", note, got)
		}
	}
}

func TestTextStaysTextInLaTeX(t *testing.T) {
	for text, want := range map[string]string{
		`\input{x} # $ % & _`: `\textbackslash{}input\{x\} \# \$ \% \& \_`,
		"~^^5c":               `\textasciitilde{}\textasciicircum{}\textasciicircum{}5c`,
		"<a|b>":               `\textless{}a\textbar{}b\textgreater{}`,
		" [1cm]":              "{}[1cm]",
		"*a*":                 "{}*a*",
		"a\n\nb\x00":          "a b",
		"--- '' ?`":           `-{}-{}- '{}' ?\textasciigrave{}`,
		"s′ − 1–2 ±3":         `s$'$ $-$ 1\textendash{}2 $\pm$3`,
		"cafe\u0301":          "café",
	} {
		if got := escapeLaTeX(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
