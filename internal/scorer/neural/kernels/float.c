//go:build amd64 || arm64

#include "tile.h"

// Longer sums are taken in stretches, so that a tile of inputs stays in the first cache.
enum { MOST_DEPTH = 768 };

void pack_panel(float *panel, const float *rows, long stride, long depth) {
	for (long k = 0; k < depth; k += 4) {
		for (int row = 0; row < TILE_COLUMNS; row += WIDTH) {
			vector columns[4];
			turn_four(columns, rows + row * stride + k, stride);
			UNROLLED for (int i = 0; i < 4; i++) store(panel + (k + i) * TILE_COLUMNS + row, columns[i]);
		}
	}
}

// Panels are stored in the order of their use, stretch by stretch, so the next ones are easy to fetch ahead.
void pack_floats(float *panels, const float *weights, long outputs, long inputs) {
	for (long k = 0; k < inputs; k += MOST_DEPTH) {
		long depth = smaller(MOST_DEPTH, inputs - k);
		for (long column = 0; column < outputs; column += TILE_COLUMNS, panels += depth * TILE_COLUMNS)
			pack_panel(panels, weights + column * inputs + k, inputs, depth);
	}
}

void multiply_floats(float *out, long out_stride, const float *in, long in_stride, long rows,
	const float *panels, const float *bias, long outputs, long inputs, int activation, bool wide) {
	for (long k = 0; k < inputs; k += MOST_DEPTH) {
		long depth = smaller(MOST_DEPTH, inputs - k);
		long cached = (wide ? 2 : 1) * CACHED_BYTES / (depth * TILE_COLUMNS * sizeof(float)) * TILE_COLUMNS;
		for (long first = 0; first < outputs; first += cached) {
			long width = smaller(cached, outputs - first);
			const float *next = panels + width * depth;
			// The last tiles fetch the next panels, each a sixteenth of one.
			long fetching = (rows + TILE_ROWS - 1) / TILE_ROWS * (width / TILE_COLUMNS) - width;
			for (long row = 0; row < rows; row += TILE_ROWS) {
				float *strip = out + row * out_stride + first;
				for (long column = 0, done; column < width; column += done, fetching -= done / TILE_COLUMNS) {
					const float *a = in + row * in_stride + k;
					const float *ahead = fetching > 0 ? a + (TILE_ROWS + column / TILE_COLUMNS % TILE_ROWS) * in_stride : next - fetching * depth;
					done = multiply_some(wide, strip + column, out_stride, k ? strip + column : bias + first + column, k ? out_stride : 0,
						a, in_stride, panels + column * depth, depth * TILE_COLUMNS, width - column, depth, (const char *)ahead);
				}
				if (k + depth == inputs) activate_some(wide, strip, out_stride, width, activation);
			}
			panels = next;
		}
	}
}
