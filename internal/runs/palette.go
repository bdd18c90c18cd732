package runs

import (
	"context"
	"slices"
)

// paletteSize is how many colours a chart can tell apart. The first is grey.
const paletteSize = 8

// Palette has each model's colour, as a place among the charts' colours. Bag of words is grey.
type Palette map[string]int

// Palette deals the colours to the models in the order in which they were added.
func (c *Catalog) Palette(ctx context.Context) (Palette, error) {
	var ids []string
	err := c.read(ctx).Model(&Model{}).Where("id <> ?", BagOfWordsID).Order("created_at, id").Pluck("id", &ids).Error
	palette := Palette{}
	for i, id := range ids {
		palette[id] = 1 + i%(paletteSize-1)
	}
	return palette, err
}

// Of returns the colour of a version's model.
func (p Palette) Of(version Version) int { return p[version.ModelID] }

// Apart gives each series of one chart another colour. A model's own goes to its newest version, or to the last that
// claims it. The others take those that are left.
func (p Palette) Apart(versions []Version) []int {
	colours := slices.Repeat([]int{-1}, len(versions))
	for i, version := range slices.Backward(versions) {
		newer := func(other Version) bool { return other.ModelID == version.ModelID && other.Number > version.Number }
		if own := p.Of(version); !slices.ContainsFunc(versions, newer) && !slices.Contains(colours, own) {
			colours[i] = own
		}
	}
	for free := 0; slices.Contains(colours, -1); free++ {
		if !slices.Contains(colours, free) {
			colours[slices.Index(colours, -1)] = free % paletteSize
		}
	}
	return colours
}
