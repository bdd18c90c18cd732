#include "wide_amd64.h"

INLINE WIDE void multiply_panels(float *out, long out_stride, const float *start, long start_stride, const float *a,
	long a_stride, const float *b, long b_apart, const int panels, long depth, const char *ahead) {
	__m512 sums[TILE_ROWS][4], weights[4];
	UNROLLED for (int r = 0; r < TILE_ROWS; r++)
		UNROLLED for (int p = 0; p < panels; p++) sums[r][p] = _mm512_loadu_ps(start + r * start_stride + p * TILE_COLUMNS);
#pragma GCC unroll 2
	for (long k = 0; k < depth; k++, b += TILE_COLUMNS) {
		_mm_prefetch(ahead + 4 * panels * k, _MM_HINT_T1);
		UNROLLED for (int p = 0; p < panels; p++) weights[p] = _mm512_loadu_ps(b + p * b_apart);
		UNROLLED for (int r = 0; r < TILE_ROWS; r++) {
			const __m512 factor = spread(a + r * a_stride + k);
			UNROLLED for (int p = 0; p < panels; p++) sums[r][p] = _mm512_fmadd_ps(factor, weights[p], sums[r][p]);
		}
	}
	UNROLLED for (int r = 0; r < TILE_ROWS; r++)
		UNROLLED for (int p = 0; p < panels; p++) _mm512_storeu_ps(out + r * out_stride + p * TILE_COLUMNS, sums[r][p]);
}

WIDE void multiply_wide(float *out, long out_stride, const float *start, long start_stride, const float *a, long a_stride,
	const float *b, long b_apart, long panels, long depth, const char *ahead) {
#define WITH(n) case n: multiply_panels(out, out_stride, start, start_stride, a, a_stride, b, b_apart, n, depth, ahead); break;
	switch (panels) { WITH(1) WITH(2) WITH(3) WITH(4) }
}

// These are the functions of elementwise.h, step for step, for sixteen floats.
INLINE WIDE __m512 all(float x) { return _mm512_set1_ps(x); }
INLINE WIDE __m512 step(__m512 sum, __m512 x, float term) { return _mm512_fmadd_ps(sum, x, all(term)); }

INLINE WIDE __m512 wide_power_of_two(__m512 x) {
	const __m512 whole = _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC), part = x - whole;
	return _mm512_scalef_ps(POWER_OF_PART(all, step, part), whole);
}

INLINE WIDE __m512 wide_gelu(__m512 x) {
	const __m512 t = _mm512_min_ps(all(6), _mm512_abs_ps(x));
	return _mm512_fnmadd_ps(t, wide_power_of_two(LOG_OF_TAIL(all, step, t)), _mm512_max_ps(_mm512_setzero_ps(), x));
}

WIDE void activate_wide(float *tile, long stride, long width, int activation) {
	if (activation != GELU) {
		activate(tile, stride, width, activation);
		return;
	}
	for (long column = 0; column < width; column += 16) {
		__m512 rows[TILE_ROWS];
		UNROLLED for (int r = 0; r < TILE_ROWS; r++) rows[r] = wide_gelu(_mm512_loadu_ps(tile + r * stride + column));
		UNROLLED for (int r = 0; r < TILE_ROWS; r++) _mm512_storeu_ps(tile + r * stride + column, rows[r]);
	}
}
