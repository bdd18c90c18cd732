package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/version"
	"parascope/internal/testenv"
)

// manualPage is a Markdown file, cut into its prose and its fenced blocks.
type manualPage struct {
	name   string // from the root of the repository
	prose  string
	blocks []fencedBlock
}

type fencedBlock struct {
	line           int
	language, text string
	whyNotRun      string
}

var notRunMark = regexp.MustCompile(`^<!-- not run: (\S.*) -->$`)

func parsePage(name, text string) manualPage {
	page := manualPage{name: name}
	lines := strings.Split(text, "\n")
	var open *fencedBlock
	for i, line := range lines {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open = &fencedBlock{line: i + 1, language: language}
			if mark := notRunMark.FindStringSubmatch(strings.TrimSpace(lines[max(i-1, 0)])); mark != nil {
				open.whyNotRun = mark[1]
			}
		case isFence:
			page.blocks, open = append(page.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		default:
			page.prose += line + "\n"
		}
	}
	return page
}

// readFromRoot gives the text of the repository's files that match, by name.
func readFromRoot(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	root, texts := testenv.Root(t), map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			check(t, err)
			texts[filepath.ToSlash(path[len(root)+1:])] = string(text)
		}
	}
	return texts
}

func readPage(t *testing.T, name string) manualPage {
	t.Helper()
	return parsePage(name, readFromRoot(t, name)[name])
}

func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	for name, text := range readFromRoot(t, "README.md", "CHANGELOG.md", "docs/*.md", "data/README.md") {
		pages = append(pages, parsePage(name, text))
	}
	slices.SortFunc(pages, func(a, b manualPage) int { return strings.Compare(a.name, b.name) })
	return pages
}

var (
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan        = regexp.MustCompile("`([^`]+)`")
	notInAnchor     = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// anchorOf follows GitHub's rule.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func (p manualPage) hasAnchor(anchor string) bool {
	return slices.ContainsFunc(markdownHeading.FindAllStringSubmatch(p.prose, -1), func(heading []string) bool {
		return anchorOf(heading[1]) == anchor
	})
}

// links gives the targets inside the repository, from its root.
func (p manualPage) links() (targets []string) {
	for _, link := range markdownLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
		if strings.HasPrefix(link[1], "#") {
			targets = append(targets, p.name+link[1])
		} else if !strings.Contains(link[1], "://") {
			targets = append(targets, filepath.ToSlash(filepath.Join(filepath.Dir(p.name), link[1])))
		}
	}
	return targets
}

func checkLink(root, target string) error {
	name, anchor, hasAnchor := strings.Cut(target, "#")
	if _, err := os.Stat(filepath.Join(root, name)); err != nil || !hasAnchor {
		return err
	}
	text, err := os.ReadFile(filepath.Join(root, name))
	if err == nil && !parsePage(name, string(text)).hasAnchor(anchor) {
		return fmt.Errorf("%s has no heading #%s", name, anchor)
	}
	return err
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	root := testenv.Root(t)
	for _, page := range readManual(t) {
		for _, target := range page.links() {
			if err := checkLink(root, target); err != nil {
				t.Errorf("%s: %v", page.name, err)
			}
		}
	}
	for _, broken := range []string{"docs/missing.md", "README.md#missing"} {
		if checkLink(root, broken) == nil {
			t.Errorf("%s passes for a link", broken)
		}
	}
}

func TestManualHasEveryPageInTheReadme(t *testing.T) {
	listed := readPage(t, "README.md").links()
	for _, page := range readManual(t) {
		if strings.HasPrefix(page.name, "docs/") && !slices.Contains(listed, page.name) {
			t.Errorf("README.md has no link to %s", page.name)
		}
	}
}

func TestManualChangelogStartsWithThisVersion(t *testing.T) {
	newest := regexp.MustCompile(`(?m)^## (.*)$`).FindStringSubmatch(readPage(t, "CHANGELOG.md").prose)
	if newest == nil || newest[1] != version.Number {
		t.Fatalf("the newest heading of CHANGELOG.md is %q, want %s", newest, version.Number)
	}
	command(t, 0, "Parascope "+newest[1]+",", "version")
}
