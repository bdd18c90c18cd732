package client

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/runs"
)

const (
	pageSize = 100
	// namesSuggested is how many of the server's names an error lists.
	namesSuggested = 10
)

// FindDataset returns the dataset of this name, or else the one with this id.
func (c *Client) FindDataset(ctx context.Context, name string) (runs.Dataset, error) {
	var list struct {
		Datasets []runs.Dataset `json:"datasets"`
	}
	if strings.TrimSpace(name) == "" {
		return runs.Dataset{}, fmt.Errorf("a dataset's name is empty: give one that is listed at %s/datasets", c.server)
	}
	if err := c.get(ctx, "/datasets", url.Values{"name": {name}}, &list); err != nil {
		return runs.Dataset{}, err
	}
	if len(list.Datasets) > 0 {
		return list.Datasets[0], nil
	}
	var byID runs.Dataset
	if err := c.get(ctx, "/datasets/"+url.PathEscape(name), nil, &byID); err == nil && byID.ID == name {
		return byID, nil
	}
	if err := c.get(ctx, "/datasets", nil, &list); err != nil {
		return runs.Dataset{}, err
	}
	var names []string
	for _, dataset := range list.Datasets {
		names = append(names, dataset.Name)
	}
	return runs.Dataset{}, fmt.Errorf("the server has no dataset named %q: %sadd it at %s/datasets",
		name, suggestNames(names), c.server)
}

var numberedName = regexp.MustCompile(`^(.+)@v?(\d{1,9})$`)

// FindVersion returns the version written as NAME@N, the latest one of NAME, or the built-in bow.
func (c *Client) FindVersion(ctx context.Context, name string) (version runs.Version, err error) {
	if name == runs.BagOfWordsID {
		err = c.get(ctx, "/models/"+name, nil, &version)
		return version, err
	}
	number := -1
	if parts := numberedName.FindStringSubmatch(name); parts != nil {
		name = parts[1]
		number, _ = strconv.Atoi(parts[2]) // the pattern admits only numbers that fit
	}
	versions, err := c.listVersions(ctx, name)
	if err != nil {
		return version, err
	}
	if len(versions) == 0 {
		return version, c.unknownModel(ctx, name)
	}
	latest := slices.MaxFunc(versions, func(a, b runs.Version) int { return a.Number - b.Number })
	if number < 0 {
		return latest, nil
	}
	if at := slices.IndexFunc(versions, func(v runs.Version) bool { return v.Number == number }); at >= 0 {
		return versions[at], nil
	}
	return version, fmt.Errorf("the model %q has no version %d: its latest is %s@%d", name, number, name, latest.Number)
}

type versionList struct {
	Versions []runs.Version `json:"versions"`
	Total    int            `json:"total"`
}

func (c *Client) listVersions(ctx context.Context, name string) (versions []runs.Version, err error) {
	for {
		var page versionList
		query := url.Values{"name": {name}, "offset": {strconv.Itoa(len(versions))}, "limit": {strconv.Itoa(pageSize)}}
		if err := c.get(ctx, "/models", query, &page); err != nil {
			return nil, err
		}
		if versions = append(versions, page.Versions...); len(page.Versions) == 0 || len(versions) >= page.Total {
			return versions, nil
		}
	}
}

func (c *Client) unknownModel(ctx context.Context, name string) error {
	var page versionList
	if err := c.get(ctx, "/models", nil, &page); err != nil {
		return err
	}
	var names []string
	for _, version := range page.Versions {
		names = append(names, version.Model.Name)
	}
	return fmt.Errorf("the server has no model named %q: %sadd it with 'dashboard push'", name, suggestNames(names))
}

// suggestNames starts a choice between the server's newest names and whatever follows.
func suggestNames(names []string) string {
	var quoted []string
	for _, name := range names {
		if name = strconv.Quote(name); len(quoted) < namesSuggested && !slices.Contains(quoted, name) {
			quoted = append(quoted, name)
		}
	}
	if len(quoted) == 0 {
		return ""
	}
	return "use one such as " + strings.Join(quoted, ", ") + ", or "
}
