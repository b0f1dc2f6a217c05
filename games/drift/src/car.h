#pragma once

#include <stdbool.h>

#include "vector.h"

enum { FRAMES_PER_SECOND = 60 };

// What happened in a frame, as bits.
enum { CRASHED = 1, BOOSTED = 2, ON_VERGE = 4, SLIDING = 8 };

typedef struct {
  Vector position, velocity, heading;
  // Radians a second, clockwise.
  float spin;
  // The metres slid sideways since the drift began.
  float charge;
  int boost_frames;
  // The last one passed.
  int gate;
} Car;

typedef struct {
  // From -1, full left, to 1.
  float steering;
  bool drifting;
  // The road's own push on the steering, from -1 to 1.
  float bump;
} Controls;

// The charge that each level of boost takes.
#define CHARGE_PER_LEVEL 7.0f
enum { BOOST_LEVELS = 3 };

// Moves the car on by a frame, and says what happened to it.
int car_drive(Car *car, Controls controls);
