#include "track.h"

enum { CORNERS = 20, GATES_PER_CORNER = GATES / CORNERS, PAD_GATES = 2 };

// The road is a closed B-spline, which these pull on.
static const Vector corners[CORNERS] = {
    {0, 0},      {0, 76},    {0, 153},   {17, 221},  {85, 238},   {128, 187},  {102, 128},
    {128, 76},   {187, 94},  {212, 153}, {272, 162}, {298, 94},   {264, 26},   {272, -42},
    {221, -94},  {162, -51}, {110, -42}, {76, -102}, {17, -110},  {0, -60},
};

static const struct {
  int gate;
  float offset;
} pads[] = {{22, 4.5f}, {134, -4.5f}, {192, 4.5f}, {238, -4.5f}};

Gate track[GATES];

static Vector spline(int gate) {
  float t = (float)(gate % GATES_PER_CORNER) / GATES_PER_CORNER, s = 1 - t;
  float pulls[] = {s * s * s, (3 * t - 6) * t * t + 4, (3 * s - 6) * s * s + 4, t * t * t};
  Vector point = {0, 0};
  for (int nth = 0; nth < 4; nth++) {
    int corner = (gate / GATES_PER_CORNER + nth + CORNERS - 1) % CORNERS;
    point = add(point, scale(corners[corner], pulls[nth] / 6));
  }
  return point;
}

void track_lay(void) {
  for (int gate = 0; gate < GATES; gate++) track[gate].centre = spline(gate);
  for (int gate = 0; gate < GATES; gate++) {
    track[gate].forward = unit(subtract(gate_at(gate + 1)->centre, track[gate].centre));
  }
  for (unsigned pad = 0; pad < sizeof pads / sizeof *pads; pad++) {
    for (int nth = 0; nth < PAD_GATES; nth++) track[pads[pad].gate + nth].pad = pads[pad].offset;
  }
}
