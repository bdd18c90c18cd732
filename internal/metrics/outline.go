package metrics

import (
	"cmp"
	"slices"
)

// maxPoints is the most points that a curve keeps.
const maxPoints = 200

// outline picks the indexes of the points that best keep a curve's shape. As in Douglas and Peucker's method, it
// starts from the two ends and keeps adding the point that lies farthest from the line drawn so far.
func outline(points []Point) []int {
	if len(points) <= maxPoints {
		all := make([]int, len(points))
		for i := range all {
			all[i] = i
		}
		return all
	}
	// A chart stretches a low curve, such as that of flips, to its full height.
	height := 0.0
	for _, point := range points {
		height = max(height, point.Y)
	}
	stretch := 1 / cmp.Or(height, 1)

	chords := []chord{newChord(points, 0, len(points)-1, stretch)}
	for len(chords) < maxPoints-1 {
		loosest := 0
		for i, c := range chords {
			if c.squaredDistance > chords[loosest].squaredDistance {
				loosest = i
			}
		}
		c := chords[loosest]
		if c.squaredDistance == 0 {
			break
		}
		chords = slices.Replace(chords, loosest, loosest+1, newChord(points, c.from, c.farthest, stretch),
			newChord(points, c.farthest, c.to, stretch))
	}
	kept := []int{0}
	for _, c := range chords {
		kept = append(kept, c.to)
	}
	return kept
}

// chord is a straight line that stands in for the points between two others.
type chord struct {
	from, to        int
	farthest        int
	squaredDistance float64 // of the farthest
}

func newChord(points []Point, from, to int, stretch float64) chord {
	c, start := chord{from: from, to: to}, points[from]
	dx, dy := points[to].X-start.X, (points[to].Y-start.Y)*stretch
	squaredLength := dx*dx + dy*dy
	for i := from + 1; i < to; i++ {
		x, y := points[i].X-start.X, (points[i].Y-start.Y)*stretch
		if along := x*dx + y*dy; along >= squaredLength {
			x, y = x-dx, y-dy
		} else if along > 0 {
			along /= squaredLength
			x, y = x-along*dx, y-along*dy
		}
		if squared := x*x + y*y; squared > c.squaredDistance {
			c.farthest, c.squaredDistance = i, squared
		}
	}
	return c
}
