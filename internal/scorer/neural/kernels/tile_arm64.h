#pragma once

#include "elementwise.h"

enum { VECTORS = TILE_COLUMNS / WIDTH };

#define EACH_OF_TILE UNROLLED for (int r = 0; r < TILE_ROWS; r++) UNROLLED for (int v = 0; v < VECTORS; v++)

// multiply_some takes one panel, and leaves fetching ahead to the CPU.
INLINE long multiply_some(bool wide, float *out, long out_stride, const float *start, long start_stride,
	const float *a, long a_stride, const float *b, long b_apart, long columns, long depth, const char *ahead) {
	vector sums[TILE_ROWS][VECTORS];
	EACH_OF_TILE sums[r][v] = load(start + r * start_stride + v * WIDTH);
	for (const float *end = a + depth; a < end; a++, b += TILE_COLUMNS) {
		vector weights[VECTORS];
		UNROLLED for (int v = 0; v < VECTORS; v++) weights[v] = load(b + v * WIDTH);
		UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
			const float factor = a[r * a_stride];
			UNROLLED for (int v = 0; v < VECTORS; v++) sums[r][v] = vfmaq_n_f32(sums[r][v], weights[v], factor);
			__asm__ volatile("" ::: "memory"); // or a compiler loads all six factors first, and runs out of registers
		}
	}
	EACH_OF_TILE store(out + r * out_stride + v * WIDTH, sums[r][v]);
	return TILE_COLUMNS;
}

INLINE void activate_some(bool wide, float *tile, long stride, long width, int activation) { activate(tile, stride, width, activation); }
