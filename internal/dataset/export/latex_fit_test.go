package export

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// wideSheets have the longest cells that a run, a comparison of eight runs and the results of many can have.
func wideSheets() []Sheet {
	const name, figure = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 v10", "100.00 [99.78–100.00], held out 99.77"
	comparison := Sheet{Title: "Table 1. Verdicts", Header: []string{"Figure", name}, TextColumns: 1, Repeated: 1,
		Note: strings.Repeat(name+": on msr_paraphrase_test_and_a_much_longer_name.txt; threshold 0.92241. ", 8)}
	row := []string{"Non-paraphrase > identical", figure}
	for range 7 {
		comparison.Header = append(comparison.Header, "WWWWWWWWWWMMMMMMMMMM_checkpoint_120000", "Difference", "Verdict")
		row = append(row, figure, "−100.00 [−100.00 to +10.00]", "no clear difference after the correction for many figures")
	}
	comparison.Rows = slices.Repeat([][]string{row}, 7)
	results := Sheet{Title: "Results", TextColumns: 2, Repeated: 1,
		Header: append([]string{"Trained → tested", "Figure"}, slices.Repeat([]string{name}, 5)...)}
	results.Rows = slices.Repeat([][]string{
		append([]string{"QQP + PAWS → msr_paraphrase_test", "Average precision"}, slices.Repeat([]string{figure}, 5)...),
	}, 30)
	study := Sheet{Header: slices.Repeat([]string{"Grammaticality"}, 9), TextColumns: 1,
		Rows: [][]string{slices.Repeat([]string{"0.947† [0.931–0.962]"}, 9)}, Bold: map[[2]int]bool{{0, 1}: true}}
	return []Sheet{comparison, results, study}
}

func TestLaTeXTablesFitAnArticle(t *testing.T) {
	pdflatex, err := exec.LookPath("pdflatex")
	if err != nil {
		testenv.Unavailable(t, "pdflatex is not installed")
	}
	var tables bytes.Buffer
	testenv.Check(t, WriteSheets(&tables, LaTeX, wideSheets()...))
	for _, layout := range []string{"onecolumn", "twocolumn"} {
		dir := t.TempDir()
		document := fmt.Sprintf("\\documentclass[%s]{article}\\usepackage{booktabs}\\begin{document}Text.\n%s\\end{document}",
			layout, &tables)
		testenv.Check(t, os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(document), 0o600))
		compile := exec.CommandContext(t.Context(), pdflatex, "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
		compile.Dir = dir
		log, err := compile.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", layout, err, log)
		}
		if over := regexp.MustCompile(`Overfull .*\n.*|Float too large.*`).FindAll(log, 5); over != nil {
			t.Errorf("%s:\n%s", layout, bytes.Join(over, []byte("\n")))
		}
	}
}
