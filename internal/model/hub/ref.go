package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

const defaultRevision = "main"

// Ref names a model repository, or one file of a dataset repository.
type Ref struct {
	Repo     string // owner/name
	Revision string // a branch, tag or commit; empty means main
	Dataset  bool
	Path     string // the dataset's file, with forward slashes
}

// String returns the form that ParseModel or ParseDatasetFile reads.
func (r Ref) String() string {
	if !r.Dataset {
		if r.Revision == "" {
			return "hf:" + r.Repo
		}
		return "hf:" + r.Repo + "@" + r.Revision
	}
	s := "hf://datasets/" + r.Repo
	if r.Revision != "" {
		s += "@" + url.PathEscape(r.Revision)
	}
	return s + "/" + r.Path
}

// ParseModel reads hf:owner/name[@revision], the same without "hf:", an old name
// without an owner, or the address of the model's page.
func ParseModel(s string) (Ref, error) {
	return parse(s, splitModel, "model name", "hf:owner/name or hf:owner/name@revision")
}

// ParseDatasetFile reads hf://datasets/owner/name[@revision]/path, or the address of the file's page.
func ParseDatasetFile(s string) (Ref, error) {
	return parse(s, splitDatasetFile, "dataset file", "hf://datasets/owner/name/path/to/file")
}

func parse(s string, split func(string) (Ref, error), what, form string) (Ref, error) {
	ref, err := split(strings.TrimSpace(s))
	if err = cmp.Or(err, ref.validate()); err != nil {
		return Ref{}, fmt.Errorf("%q is not a Hugging Face %s: %w; write %s", s, what, err, form)
	}
	return ref, nil
}

var (
	hubAddress = regexp.MustCompile(`(?i)^(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/([^?#]*)`)
	hubScheme  = regexp.MustCompile(`(?i)^hf:(?://)?`)
	// The hub's own revisions hold slashes, which users do not escape.
	specialRevision = regexp.MustCompile(`^refs/(?:convert/\w+|pr/\d+)(?:/|$)`)
	repoPattern     = regexp.MustCompile(`^(?:\w(?:[\w.-]{0,94}\w)?/)?\w(?:[\w.-]{0,94}\w)?$`)
	commitPattern   = regexp.MustCompile(`^[0-9a-f]{40}$`)

	errOtherSite = errors.New("the address is not on huggingface.co")
)

func splitModel(s string) (Ref, error) {
	address := hubAddress.FindStringSubmatch(s)
	if address != nil {
		s = address[1]
	} else if s = hubScheme.ReplaceAllString(s, ""); strings.Contains(s, "://") {
		return Ref{}, errOtherSite
	}
	switch kind, rest, _ := strings.Cut(s, "/"); kind {
	case "datasets", "spaces":
		return Ref{}, fmt.Errorf("it is one of the hub's %s", kind)
	case "models":
		s = rest
	}
	if address != nil {
		ref, err := splitAddress(s)
		ref.Path = ""
		return ref, err
	}
	repo, revision, hasRevision := strings.Cut(s, "@")
	if hasRevision && revision == "" {
		return Ref{}, errors.New("nothing follows the @")
	}
	return Ref{Repo: strings.TrimSuffix(repo, "/"), Revision: revision}, nil
}

func splitDatasetFile(s string) (Ref, error) {
	address := hubAddress.FindStringSubmatch(s)
	switch {
	case address != nil:
		s = address[1]
	case hubScheme.MatchString(s):
		s = hubScheme.ReplaceAllString(s, "")
	case strings.Contains(s, "://"):
		return Ref{}, errOtherSite
	default:
		return Ref{}, errors.New("it does not start with hf://")
	}
	s, ok := strings.CutPrefix(s, "datasets/")
	if !ok {
		return Ref{}, errors.New(`"datasets/" is missing before the owner`)
	}
	if address != nil {
		ref, err := splitAddress(s)
		ref.Dataset = true
		return ref, err
	}

	owner, rest, _ := strings.Cut(s, "/")
	end := strings.IndexAny(rest, "@/")
	if end < 0 {
		return Ref{Repo: strings.TrimSuffix(s, "/"), Dataset: true}, nil
	}
	ref := Ref{Repo: owner + "/" + rest[:end], Dataset: true, Path: rest[end+1:]}
	if rest[end] == '/' {
		return ref, nil
	}
	var err error
	ref.Revision, ref.Path, err = cutRevision(ref.Path)
	return ref, err
}

// splitAddress reads [owner/]name[/view/revision[/path]] from a page's address.
func splitAddress(s string) (Ref, error) {
	parts := strings.Split(strings.TrimSuffix(s, "/"), "/")
	repoParts := min(2, len(parts))
	if len(parts) > 2 && showsRevision(parts[1]) && !showsRevision(parts[2]) {
		repoParts = 1
	}
	ref := Ref{Repo: strings.Join(parts[:repoParts], "/")}
	if len(parts) < repoParts+2 || !showsRevision(parts[repoParts]) {
		return ref, nil
	}
	revision, path, err := cutRevision(strings.Join(parts[repoParts+1:], "/"))
	if err != nil {
		return Ref{}, err
	}
	if revision != defaultRevision {
		ref.Revision = revision
	}
	ref.Path, err = url.PathUnescape(path)
	return ref, err
}

func showsRevision(view string) bool {
	return view == "tree" || view == "blob" || view == "resolve" || view == "raw" || view == "commit"
}

func cutRevision(s string) (revision, path string, err error) {
	if special := specialRevision.FindString(s); special != "" {
		return strings.TrimSuffix(special, "/"), s[len(special):], nil
	}
	revision, path, _ = strings.Cut(s, "/")
	switch revision {
	case "":
		return "", "", errors.New("the revision is empty")
	case "~parquet":
		return "refs/convert/parquet", path, nil
	}
	revision, err = url.PathUnescape(revision)
	return revision, path, err
}

// validate is also what keeps a Ref's parts from leaving the cache, where they become file names.
func (r Ref) validate() error {
	owner, _, hasOwner := strings.Cut(r.Repo, "/")
	switch {
	case r.Repo == "":
		return errors.New("the name is empty")
	case strings.Count(r.Repo, "/") > 1:
		return errors.New("a name has at most one slash")
	case !repoPattern.MatchString(r.Repo) || strings.Contains(r.Repo, "--") || strings.Contains(r.Repo, ".."):
		return errors.New("a name is made of letters, digits and underscores, with single dots or hyphens between them")
	case owner == "models" || owner == "datasets" || owner == "spaces":
		return fmt.Errorf("%q is not an owner", owner)
	case r.Revision != "" && (!staysInside(r.Revision) || strings.ContainsAny(r.Revision, "~:?*[") ||
		strings.ContainsFunc(r.Revision, unicode.IsSpace)):
		return fmt.Errorf("%q cannot be a branch, tag or commit", r.Revision)
	case !r.Dataset:
		return nil
	case r.Path == "":
		return errors.New("it names no file")
	case !hasOwner:
		return errors.New("the dataset's owner is missing")
	case !staysInside(r.Path) || r.Path != strings.TrimSpace(r.Path):
		return fmt.Errorf("%q is not the path of a file in the dataset", r.Path)
	}
	return nil
}

// staysInside reports whether a slash-separated name can be joined to a folder without leaving it.
func staysInside(name string) bool {
	return name != "." && fs.ValidPath(name) && filepath.IsLocal(filepath.FromSlash(name)) &&
		!strings.Contains(name, `\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

func (r Ref) revision() string { return cmp.Or(r.Revision, defaultRevision) }

func (r Ref) kind() string {
	if r.Dataset {
		return "dataset"
	}
	return "model"
}
