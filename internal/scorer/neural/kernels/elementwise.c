//go:build amd64 || arm64

#include "elementwise.h"

// Six chains side by side hide each other's latency.
#define APPLY(expression) \
	for (long column = 0; column < width; column += WIDTH) { \
		vector rows[TILE_ROWS]; \
		UNROLLED for (int row = 0; row < TILE_ROWS; row++) { \
			vector x = load(tile + row * stride + column); \
			rows[row] = expression; \
		} \
		UNROLLED for (int row = 0; row < TILE_ROWS; row++) \
			store(tile + row * stride + column, rows[row]); \
	} \
	break

void activate(float *tile, long stride, long width, int activation) {
	const float root = 1.59576912f; // of 8 / pi
	switch (activation) {
	case GELU: APPLY(gelu(x));
	case GELU_TANH: APPLY(x * sigmoid(x * horner(splat(root * 0.044715f), x * x, root)));
	case RELU: APPLY(at_least(splat(0), x));
	case TANH: APPLY(horner(sigmoid(x + x), splat(2), -1));
	case SILU: APPLY(x * sigmoid(x));
	}
}

// Past the width, x, skip, scale and shift hold zeros up to a multiple of 16.
void add_and_normalize(float *x, long stride, float *skip, long skip_stride, long rows, long width,
	const float *scale, const float *shift, float epsilon, bool centre, bool keep_sum, float *inverses) {
	const vector count = splat((float)width);
	for (; rows > 0; rows--, x += stride, skip += skip_stride) {
		vector sums[2] = {0}, squares[2] = {0};
		for (long i = 0; i < width; i += 2 * WIDTH) {
			for (int half = 0; half < 2; half++) {
				vector v = load(x + i + WIDTH * half) + load(skip + i + WIDTH * half);
				store(x + i + WIDTH * half, v);
				if (keep_sum) store(skip + i + WIDTH * half, v);
				sums[half] += v;
			}
		}
		vector mean = splat(0);
		if (centre) mean = sum_of_lanes(sums[0] + sums[1]) / count;
		for (long i = 0; i < width; i += 2 * WIDTH) {
			for (int half = 0; half < 2; half++) {
				vector v = load(x + i + WIDTH * half) - mean;
				if (i + 2 * WIDTH > width) v = keep_first(v, width - i - WIDTH * half, 0);
				squares[half] = multiply_add(v, v, squares[half]);
			}
		}
		vector inverse = splat(1) / square_root(sum_of_lanes(squares[0] + squares[1]) / count + splat(epsilon));
		if (inverses) *inverses++ = inverse[0];
		for (long i = 0; i < (width + 15) / 16 * 16; i += WIDTH) {
			vector v = (load(x + i) - mean) * inverse;
			store(x + i, multiply_add(v, load(scale + i), load(shift + i)));
		}
	}
}

void add_and_scale(float *out, const float *a, const float *b, float factor, const float *shift, long width) {
	for (long i = 0; i < width; i += WIDTH)
		store(out + i, multiply_add(load(a + i) + load(b + i), splat(factor), load(shift + i)));
}

void multiply_rows(float *x, long stride, const float *by, long by_stride, long rows, long width) {
	for (; rows > 0; rows--, x += stride, by += by_stride)
		for (long i = 0; i < width; i += WIDTH) store(x + i, load(x + i) * load(by + i));
}

// Each row of turns holds `half` cosines and then as many sines.
void rotate_rows(float *x, long stride, long rows, long half, const float *turns) {
	for (; rows > 0; rows--, x += stride, turns += 2 * half) {
		long i = 0;
		for (; i + WIDTH <= half; i += WIDTH) { // since a masked store is slow on AMD's CPUs
			const vector a = load(x + i), b = load(x + half + i);
			const vector cosine = load(turns + i), sine = load(turns + half + i);
			store(x + i, a * cosine - b * sine), store(x + half + i, b * cosine + a * sine);
		}
		if (i < half) {
			const long left = half - i;
			const vector a = load_first(x + i, left), b = load_first(x + half + i, left);
			const vector cosine = load_first(turns + i, left), sine = load_first(turns + half + i, left);
			store_first(x + i, left, a * cosine - b * sine), store_first(x + half + i, left, b * cosine + a * sine);
		}
	}
}
