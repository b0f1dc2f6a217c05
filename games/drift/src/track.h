#pragma once

#include "vector.h"

enum { GATES = 320 };

// From the middle of the road.
#define ROAD_EDGE 9.0f
#define WALL 13.0f
#define PAD_EDGE 2.5f

// A line across the road. The car passes each in turn, so no corner can be cut.
typedef struct {
  Vector centre, forward;
  // How far to the right the boost pad after this gate is; 0 if there is none.
  float pad;
} Gate;

extern Gate track[GATES];

void track_lay(void);

// Gates are counted on from lap to lap, and below 0 behind the start.
static inline const Gate *gate_at(int count) { return &track[(count % GATES + GATES) % GATES]; }

static inline float distance_past(const Gate *gate, Vector position) {
  return dot(subtract(position, gate->centre), gate->forward);
}
