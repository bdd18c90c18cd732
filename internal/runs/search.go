package runs

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

const (
	// tagMark stands around each tag in Run.Search. No text that a user types can hold it.
	tagMark  = "\x1f"
	maxTerms = 30
)

// term matches a comparison, a field with its value, or plain words, which may be quoted.
var term = regexp.MustCompile(`(\w+)\s*([<>=!]+)\s*(\S*)|(\w+):([^\s"]*"[^"]*"|\S*)|("[^"]*"|\S+)`)

// bound is a term such as accuracy>=80%.
type bound struct {
	key      metrics.Key
	operator string
	value    float64
}

// search adds the terms of a typed search to a query, and returns those on figures. A run must match them all.
func (c *Catalog) search(ctx context.Context, query *gorm.DB, text string) (_ *gorm.DB, bounds []bound, err error) {
	terms := term.FindAllStringSubmatch(strings.ToLower(text), maxTerms+1)
	if len(terms) > maxTerms {
		return nil, nil, fault.Invalid.Errorf("the search has over %d terms: shorten it", maxTerms)
	}
	for _, match := range terms {
		switch {
		case match[1] != "":
			bounds = append(bounds, bound{})
			bounds[len(bounds)-1], err = parseBound(match[1], match[2], match[3])
		case match[4] != "":
			query, err = c.matchField(ctx, query, match[4], strings.Trim(match[5], `"`))
		default:
			query, err = c.matchField(ctx, query, "", strings.Trim(match[6], `"`))
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return query, bounds, nil
}

func parseBound(name, operator, number string) (bound, error) {
	if metrics.Key(name).Metric() == nil {
		return bound{}, fault.Invalid.Errorf("%q is no figure: choose from %s, or put the words in quotation marks",
			name, metrics.All())
	}
	if !slices.Contains([]string{"<", "<=", "=", ">=", ">"}, operator) {
		return bound{}, fault.Invalid.Errorf("%q is no comparison: use <, <=, =, >= or >", operator)
	}
	// Moving the decimal point in the text gives the very number that 0.829 would; dividing by 100 may not.
	value, err := strconv.ParseFloat(strings.Replace(number, "%", "e-2", 1), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > 1 {
		return bound{}, fault.Invalid.Errorf("%q is neither a fraction nor a percentage: write %s%s0.8 or %s%s80%%",
			number, name, operator, name, operator)
	}
	return bound{metrics.Key(name), operator, value}, nil
}

func (c *Catalog) matchField(ctx context.Context, query *gorm.DB, field, value string) (*gorm.DB, error) {
	const (
		inText    = `search LIKE ? ESCAPE '\'`
		inModel   = "version_id IN (SELECT id FROM versions WHERE model_id IN ?)"
		inDataset = "dataset_id IN ?"
	)
	switch field {
	case "tag":
		return query.Where(inText, containing(tagMark+value+tagMark)), nil
	case "status":
		if !slices.Contains([]Status{Queued, Running, Done, Failed, Cancelled}, Status(value)) {
			return nil, fault.Invalid.Errorf("%q is no status: choose queued, running, done, failed or cancelled", value)
		}
		return query.Where("status = ?", value), nil
	case "precision":
		if report.NamePrecision(value) != value {
			return nil, fault.Invalid.Errorf("%q is no precision: choose fp32, fp16, int8 or adaptive", value)
		}
		return inPrecision(query, value), nil
	case "param":
		return c.matchParam(ctx, query, value)
	case "model", "dataset", "":
	default:
		return nil, fault.Invalid.Errorf("%q is no filter: use tag:, status:, model:, dataset:, precision: or param:, "+
			"or put the words in quotation marks", field+":")
	}
	models, err := c.idsNamed(ctx, "models", value)
	if err != nil {
		return nil, err
	}
	datasets, err := c.idsNamed(ctx, "datasets", value)
	switch {
	case err != nil:
		return nil, err
	case field == "model":
		return query.Where(inModel, models), nil
	case field == "dataset":
		return query.Where(inDataset, datasets), nil
	}
	return query.Where(inText+" OR id = ? OR "+inModel+" OR "+inDataset, containing(value), value, models, datasets), nil
}

// idsNamed matches names in Go, since SQLite folds the case of ASCII letters only.
func (c *Catalog) idsNamed(ctx context.Context, table string, parts ...string) (ids []string, err error) {
	var records []struct{ ID, Name string }
	err = c.read(ctx).Table(table).Select("id", "name").Find(&records).Error
	for _, record := range records {
		name := strings.ToLower(record.Name)
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
			ids = append(ids, record.ID)
		}
	}
	return ids, err
}

// SQLite would end a pattern at a NUL, and match by what came before it.
var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`, "\x00", "\uFFFD")

func containing(text string) string { return "%" + likeEscaper.Replace(text) + "%" }
