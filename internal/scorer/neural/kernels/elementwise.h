// Functions of a vector of floats, which pass NaN on. reference/polynomials.py fits the coefficients.
#pragma once

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define LOG2_E 1.44269504f

INLINE long smaller(long a, long b) { return a < b ? a : b; }

#ifdef __aarch64__
#include "vector_arm64.h"
#else
#include "vector_amd64.h"
#endif

INLINE vector horner(vector sum, vector x, float term) { return multiply_add(sum, x, splat(term)); }

// The polynomials are macros, so that wider registers can share them.
#define POWER_OF_PART(splat, horner, x) horner(horner(horner(horner(horner(splat(1.32647461e-03f), x, 9.67152040e-03f), \
	x, 5.55073377e-02f), x, 2.40222420e-01f), x, 6.93146978e-01f), x, 1)
#define LOG_OF_TAIL(splat, horner, t) horner(horner(horner(horner(horner(horner(splat(2.65736201e-05f), t, -7.11013806e-04f), \
	t, 7.88567935e-03f), t, -5.31052208e-02f), t, -4.59001825e-01f), t, -1.15112768e+00f), t, -1)

// power_of_two takes x from -126 to 126.
INLINE vector power_of_two(vector x) {
	// Adding 1.5 * 2^23 rounds x and leaves it in the lowest bits, here with the exponent's bias.
	const vector rounder = splat(12582912.0f + 127);
	vector whole = x + rounder;
	vector part = x - (whole - rounder);
	return POWER_OF_PART(splat, horner, part) * into_exponent(whole);
}

// The bound keeps later products from being subnormal, which is slow.
INLINE vector bounded(vector x) { return at_most(splat(80), at_least(splat(-80), x)); }

INLINE vector sigmoid(vector x) {
	return splat(1) / (splat(1) + power_of_two(bounded(x * splat(-LOG2_E))));
}

// gelu is max(x, 0) less |x| times the normal tail beyond |x|, whose logarithm is nearly a parabola.
INLINE vector gelu(vector x) {
	vector t = at_most(splat(6), magnitude(x));
	return multiply_subtract(t, power_of_two(LOG_OF_TAIL(splat, horner, t)), at_least(splat(0), x));
}

// activate changes a tile's rows in place. The width is a multiple of TILE_COLUMNS.
void activate(float *tile, long stride, long width, int activation);

// pack_panel transposes TILE_COLUMNS rows, whose depth is a multiple of 8.
void pack_panel(float *panel, const float *rows, long stride, long depth);
