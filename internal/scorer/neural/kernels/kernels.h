// Rows of a matrix lie `stride` floats apart. Products work on whole tiles, so they read and write up to
// TILE_ROWS - 1 rows past the last one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	TILE_ROWS = 6,     // so that a tile's sums take three quarters of the registers
	TILE_COLUMNS = 16,
	BLOCK = 64,        // inputs that share one int8 scale
	CACHED_BYTES = 192 * 1024, // of weights, which stay in a core's second cache while all rows pass them
};

enum activation { IDENTITY, GELU, GELU_TANH, RELU, TANH, SILU };

// A panel of weights holds TILE_COLUMNS outputs for every input.
void pack_floats(float *panels, const float *weights, long outputs, long inputs);
void multiply_floats(float *out, long out_stride, const float *in, long in_stride, long rows,
	const float *panels, const float *bias, long outputs, long inputs, int activation, bool wide);

void add_and_normalize(float *x, long stride, float *skip, long skip_stride, long rows, long width,
	const float *scale, const float *shift, float epsilon, bool centre, bool keep_sum, float *inverses);
void multiply_rows(float *x, long stride, const float *by, long by_stride, long rows, long width);
void rotate_rows(float *x, long stride, long rows, long half, const float *turns);
void add_and_scale(float *out, const float *a, const float *b, float factor, const float *shift, long width);

typedef struct {
	long heads, size;    // size is a multiple of TILE_COLUMNS
	long queries, keys;
	long query_stride, key_stride, out_stride;
	long bias_by_head, bias_by_query; // how far apart the biases of the first key lie
	long before, after;  // a query sees only the keys from so many rows before its own to so many after
	float scale;
	bool wide;
} attention_shape;

void attend(float *out, const float *queries, const float *keys, const float *values, const float *bias,
	float *scratch, attention_shape shape);

// For each query and key, add_distance_term adds to the bias the product of one of them with the table's row for the
// distance between them. The row for a distance of 0 is rows[0].
void add_distance_term(float *bias, const float *tokens, long stride, long count, long size, bool of_keys,
	const float *table, long table_stride, const int64_t *rows, float scale);
