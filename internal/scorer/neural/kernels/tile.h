// Each kind of CPU has its own multiply_some, which sets some columns of a tile of out to start + a * b, and returns how
// many. With a start_stride of 0, start is a bias. Panels of b lie b_apart floats apart. `wide` allows AVX-512.
#pragma once

#ifdef __aarch64__
#include "tile_arm64.h"
#else
#include "tile_amd64.h"
#endif
