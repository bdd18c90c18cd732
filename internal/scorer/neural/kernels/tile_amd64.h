#pragma once

#include "wide_amd64.h"

// Sums have names of their own, since compilers keep an array of them in memory.
#define EACH_ROW(X) X(0) X(1) X(2) X(3) X(4) X(5)

// Every sixteenth step, multiply_tile fetches one cache line from `ahead` on.
INLINE void multiply_tile(float *out, long out_stride, const float *start, long start_stride,
	const float *a, long a_stride, const float *b, long b_stride, long depth, const char *ahead) {
#define LOAD(r) __m256 left##r = _mm256_loadu_ps(start + r * start_stride), right##r = _mm256_loadu_ps(start + r * start_stride + 8);
	EACH_ROW(LOAD)
#define ADD(r) { \
		__m256 factor = _mm256_broadcast_ss(a + r * a_stride + k); \
		left##r = _mm256_fmadd_ps(factor, left, left##r); \
		right##r = _mm256_fmadd_ps(factor, right, right##r); \
	}
#define STEP { \
		__m256 left = _mm256_loadu_ps(b), right = _mm256_loadu_ps(b + 8); \
		EACH_ROW(ADD) \
		k++, b += b_stride; \
	}
	long k = 0;
	while (k + 16 <= depth) {
		_mm_prefetch(ahead + 4 * k, _MM_HINT_T1);
		STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
	}
	while (k < depth) STEP
#define STORE(r) _mm256_storeu_ps(out + r * out_stride, left##r), _mm256_storeu_ps(out + r * out_stride + 8, right##r);
	EACH_ROW(STORE)
#undef LOAD
#undef ADD
#undef STEP
#undef STORE
}

// multiply_some takes as many of the panels as the registers hold.
INLINE long multiply_some(bool wide, float *out, long out_stride, const float *start, long start_stride,
	const float *a, long a_stride, const float *b, long b_apart, long columns, long depth, const char *ahead) {
	if (!wide) {
		multiply_tile(out, out_stride, start, start_stride, a, a_stride, b, TILE_COLUMNS, depth, ahead);
		return TILE_COLUMNS;
	}
	const long panels = smaller(columns / TILE_COLUMNS, 4);
	multiply_wide(out, out_stride, start, start_stride, a, a_stride, b, b_apart, panels, depth, ahead);
	return panels * TILE_COLUMNS;
}

INLINE void activate_some(bool wide, float *tile, long stride, long width, int activation) {
	(wide ? activate_wide : activate)(tile, stride, width, activation);
}
