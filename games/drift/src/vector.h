// Metres, with x to the east and y to the north. There is no trigonometry: a C library's differs
// from the next one's, and the module has none.
#pragma once

typedef struct {
  float x, y;
} Vector;

static inline Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y}; }
static inline Vector subtract(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y}; }
static inline Vector scale(Vector a, float by) { return (Vector){a.x * by, a.y * by}; }
static inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y; }
static inline float length(Vector a) { return __builtin_sqrtf(dot(a, a)); }
static inline Vector unit(Vector a) { return scale(a, 1 / length(a)); }
static inline Vector right_of(Vector a) { return (Vector){a.y, -a.x}; }
