// Eight floats in a register of AVX2.
#pragma once

#include <immintrin.h>

typedef __m256 vector;
enum { WIDTH = 8 };

INLINE vector load(const float *from) { return _mm256_loadu_ps(from); }
INLINE void store(float *to, vector x) { _mm256_storeu_ps(to, x); }
INLINE vector splat(float x) { return _mm256_set1_ps(x); }
INLINE vector magnitude(vector x) { return _mm256_andnot_ps(splat(-0.0f), x); }
INLINE vector square_root(vector x) { return _mm256_sqrt_ps(x); }
INLINE vector multiply_add(vector a, vector b, vector sum) { return _mm256_fmadd_ps(a, b, sum); }
INLINE vector multiply_subtract(vector a, vector b, vector sum) { return _mm256_fnmadd_ps(a, b, sum); }
INLINE vector into_exponent(vector x) { return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23)); }

// These return x if it is NaN.
INLINE vector at_least(vector bound, vector x) { return _mm256_max_ps(bound, x); }
INLINE vector at_most(vector bound, vector x) { return _mm256_min_ps(bound, x); }

// These take the first `count` lanes, which may be none or all.
INLINE __m256i first_lanes(long count) { return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)); }
INLINE vector keep_first(vector x, long count, float rest) { return _mm256_blendv_ps(splat(rest), x, _mm256_castsi256_ps(first_lanes(count))); }
INLINE vector load_first(const float *from, long count) { return _mm256_maskload_ps(from, first_lanes(count)); }
INLINE void store_first(float *to, long count, vector x) { _mm256_maskstore_ps(to, first_lanes(count), x); }

// These leave their result in every lane.
INLINE vector sum_of_lanes(vector x) {
	x += _mm256_permute2f128_ps(x, x, 1);
	x += _mm256_permute_ps(x, 0x4e);
	return x + _mm256_permute_ps(x, 0xb1);
}

INLINE vector max_of_lanes(vector x) {
	x = _mm256_max_ps(x, _mm256_permute2f128_ps(x, x, 1));
	x = _mm256_max_ps(x, _mm256_permute_ps(x, 0x4e));
	return _mm256_max_ps(x, _mm256_permute_ps(x, 0xb1));
}

// turn_four sets each of four vectors to one column of WIDTH rows.
INLINE void turn_four(vector *columns, const float *rows, long stride) {
	vector r[4];
	UNROLLED for (int i = 0; i < 4; i++) r[i] = _mm256_loadu2_m128(rows + (i + 4) * stride, rows + i * stride);
	const vector low01 = _mm256_unpacklo_ps(r[0], r[1]), high01 = _mm256_unpackhi_ps(r[0], r[1]);
	const vector low23 = _mm256_unpacklo_ps(r[2], r[3]), high23 = _mm256_unpackhi_ps(r[2], r[3]);
	columns[0] = _mm256_shuffle_ps(low01, low23, 0x44), columns[1] = _mm256_shuffle_ps(low01, low23, 0xee);
	columns[2] = _mm256_shuffle_ps(high01, high23, 0x44), columns[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}
