//go:build amd64 || arm64

#include <math.h>

#include "tile.h"

static const float zeros[4 * TILE_COLUMNS];

// exponentiate turns a tile of scores into weights, and sets inverses to one over each row's sum.
// Past the keys the scores are those of other rows, and are ignored.
INLINE void exponentiate(float *scores, long stride, long keys, float scale, vector *inverses) {
	const long last = (keys - 1) / WIDTH * WIDTH;
	const vector factor = splat(scale * LOG2_E);
	vector tops[TILE_ROWS], sums[TILE_ROWS] = {0};
	for (int row = 0; row < TILE_ROWS; row++) {
		float *s = scores + row * stride;
		vector top = keep_first(load(s + last), keys - last, -INFINITY);
		store(s + last, top);
		for (long key = 0; key < last; key += WIDTH) top = at_least(top, load(s + key));
		tops[row] = max_of_lanes(top);
	}
	for (long key = 0; key < keys; key += WIDTH) {
		UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
			float *s = scores + row * stride + key;
			vector weight = power_of_two(at_least(splat(-80), (load(s) - tops[row]) * factor));
			store(s, weight);
			sums[row] += weight;
		}
	}
	for (int row = 0; row < TILE_ROWS; row++) inverses[row] = splat(1) / sum_of_lanes(sums[row]);
}

// attend reads up to TILE_COLUMNS - 1 keys past the last. The scratch holds (2 * size + TILE_ROWS) floats for each key, those too.
void attend(float *out, const float *queries, const float *keys, const float *values, const float *bias,
	float *scratch, attention_shape shape) {
	const long size = shape.size, padded = (shape.keys + TILE_COLUMNS - 1) / TILE_COLUMNS * TILE_COLUMNS;
	float *key_panels = scratch, *value_panels = scratch + padded * size, *scores = scratch + 2 * padded * size;
	for (long head = 0; head < shape.heads; head++, out += size, queries += size, keys += size, values += size) {
		for (long key = 0; key < padded; key += TILE_COLUMNS)
			pack_panel(key_panels + key * size, keys + key * shape.key_stride, shape.key_stride, size);
		for (long key = 0; key < shape.keys; key++)
			for (long i = 0; i < size; i += TILE_COLUMNS)
				__builtin_memcpy(value_panels + i * padded + key * TILE_COLUMNS, values + key * shape.key_stride + i, TILE_COLUMNS * sizeof(float));

		for (long first = 0; first < shape.queries; first += TILE_ROWS) {
			// The tile's queries see these keys, from the start of a panel. The bias hides the rest of them.
			const long from = first > shape.before ? (first - shape.before) / TILE_COLUMNS * TILE_COLUMNS : 0;
			const long seen = smaller(shape.keys, first + TILE_ROWS + shape.after) - from;
			const long columns = (seen + TILE_COLUMNS - 1) / TILE_COLUMNS * TILE_COLUMNS;
			for (long key = 0; key < columns;)
				key += multiply_some(shape.wide, scores + key, padded, zeros, 0, queries + first * shape.query_stride, shape.query_stride,
					key_panels + (from + key) * size, size * TILE_COLUMNS, columns - key, size, (const char *)scores);
			for (long row = 0; bias && row < smaller(TILE_ROWS, shape.queries - first); row++) {
				const float *added = bias + head * shape.bias_by_head + (first + row) * shape.bias_by_query + from;
				float *to = scores + row * padded;
				for (long key = 0; key < seen; key += WIDTH) {
					const vector some = load_first(added + key, seen - key);
					store(to + key, load(to + key) + some / splat(shape.scale));
				}
			}
			vector inverses[TILE_ROWS];
			exponentiate(scores, padded, seen, shape.scale, inverses);

			float *mixed = out + first * shape.out_stride;
			for (long i = 0; i < size;)
				i += multiply_some(shape.wide, mixed + i, shape.out_stride, zeros, 0, scores, padded,
					value_panels + i * padded + from * TILE_COLUMNS, padded * TILE_COLUMNS, size - i, seen, (const char *)scores);
			for (int row = 0; row < TILE_ROWS; row++, mixed += shape.out_stride)
				for (long i = 0; i < size; i += WIDTH) store(mixed + i, load(mixed + i) * inverses[row]);
		}
	}
}

void add_distance_term(float *bias, const float *tokens, long stride, long count, long size, bool of_keys,
	const float *table, long table_stride, const int64_t *rows, float scale) {
	for (long query = 0; query < count; query++) {
		for (long key = 0; key < count; key++) {
			const float *token = tokens + (of_keys ? key : query) * stride, *row = table + rows[key - query] * table_stride;
			vector sums[2] = {0};
			for (long i = 0; i < size; i += 2 * WIDTH) {
				sums[0] = multiply_add(load(token + i), load(row + i), sums[0]);
				sums[1] = multiply_add(load(token + i + WIDTH), load(row + i + WIDTH), sums[1]);
			}
			*bias++ += scale * sum_of_lanes(sums[0] + sums[1])[0];
		}
	}
}
