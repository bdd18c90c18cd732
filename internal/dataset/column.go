package dataset

// Column is one more value for each pair, such as an id or a topic, packed into one buffer.
type Column struct {
	Name string
	text []byte
	ends []int // value i ends at text[ends[i]]
}

// Value returns the column's value for the pair with the given index.
func (c *Column) Value(pair int) string {
	return string(c.bytes(pair))
}

func (c *Column) bytes(pair int) []byte {
	start := 0
	if pair > 0 {
		start = c.ends[pair-1]
	}
	return c.text[start:c.ends[pair]]
}

func (c *Column) add(value string) {
	c.text = append(c.text, value...)
	c.ends = append(c.ends, len(c.text))
}

// padTo adds empty values until the column has the given number.
func (c *Column) padTo(pairs int) {
	for len(c.ends) < pairs {
		c.add("")
	}
}
