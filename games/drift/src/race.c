// The clock, the laps and the module's exports.

#include <stdint.h>

#include "car.h"
#include "track.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

enum { COUNTDOWN_FRAMES = 2 * FRAMES_PER_SECOND, GRID_GATE = -2, DRIFT_BIT = 1 << 8 };
enum { TIME, BEST_LAP, TOP_SPEED, BOOSTS, CRASHES, CHECKSUM };

static Car car;
static uint64_t random_state;
static int laps, laps_done, frame = -COUNTDOWN_FRAMES, events, boosts, crashes;
static int lap_start_ms, last_lap_ms, best_lap_ms;
static float top_speed_squared;

// From -1 to 1.
static float random_bump(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (float)(int32_t)(random_state >> 32) * 0x1p-31f;
}

static int now_ms(void) {
  if (laps_done >= laps) return lap_start_ms;
  return frame < 0 ? 0 : frame * 1000 / FRAMES_PER_SECOND;
}

// The line is crossed between two frames, and the clock knows where.
static void end_lap(Vector before) {
  float short_by = -distance_past(track, before), past_by = distance_past(track, car.position);
  float share = short_by > 0 && past_by > 0 ? past_by / (short_by + past_by) : 0;
  int crossed_ms = now_ms() - (int)(share * 1000 / FRAMES_PER_SECOND);
  last_lap_ms = crossed_ms - lap_start_ms;
  lap_start_ms = crossed_ms;
  if (laps_done++ == 0 || last_lap_ms < best_lap_ms) best_lap_ms = last_lap_ms;
}

void EXPORT(reprise_rule)(int32_t index, int64_t value) {
  if (index == 0) laps = value < 1 ? 1 : value > 99 ? 99 : (int)value;
}

// Everyone races on one track. The seed picks the place on the grid and the bumps, which is too
// little to change a time, and enough that another run's tape ends in a wall.
void EXPORT(reprise_init)(uint64_t seed) {
  random_state = seed;
  track_lay();
  const Gate *grid = gate_at(GRID_GATE);
  Vector place = add(grid->centre, scale(right_of(grid->forward), 3 * random_bump()));
  car = (Car){.position = place, .heading = grid->forward, .gate = GRID_GATE};
}

int32_t EXPORT(reprise_step)(uint64_t input) {
  if (++frame <= 0) return 0;
  Vector before = car.position;
  float steering = (int8_t)input * (1.0f / 128);
  events = car_drive(&car, (Controls){steering, input & DRIFT_BIT, random_bump()});

  boosts += (events & BOOSTED) != 0;
  crashes += (events & CRASHED) != 0;
  float speed_squared = dot(car.velocity, car.velocity);
  if (speed_squared > top_speed_squared) top_speed_squared = speed_squared;
  if (car.gate == (laps_done + 1) * GATES) end_lap(before);
  return laps_done >= laps;
}

int64_t EXPORT(reprise_stat)(int32_t index) {
  switch (index) {
  case TIME: return now_ms();
  case BEST_LAP: return best_lap_ms;
  case TOP_SPEED: return (int64_t)(__builtin_sqrtf(top_speed_squared) * 3.6f);
  case BOOSTS: return boosts;
  case CRASHES: return crashes;
  // Every bit of where the car is, so that engines that round differently are noticed.
  case CHECKSUM:
    return __builtin_bit_cast(uint32_t, car.position.x) ^ __builtin_bit_cast(uint32_t, car.position.y);
  default: return 0;
  }
}

// A length, and then the words that `view/scene.ts` reads. Fractions are in thousandths.
static int32_t scene[32 + 5 * GATES];

static void put(int32_t word) { scene[++scene[0]] = word; }
static void put_fraction(float value) { put((int32_t)(value * 1000)); }
static void put_vector(Vector vector) { put_fraction(vector.x), put_fraction(vector.y); }

const int32_t *EXPORT(reprise_draw)(void) {
  scene[0] = 0;
  put(frame), put(laps), put(laps_done), put(last_lap_ms), put(events);
  put_vector(car.position), put_vector(car.velocity), put_vector(car.heading);
  put_fraction(car.spin), put_fraction(car.charge / CHARGE_PER_LEVEL);
  put(car.boost_frames), put(gate_at(car.gate) - track);
  put_fraction(ROAD_EDGE), put_fraction(WALL), put_fraction(PAD_EDGE), put(GATES);
  for (const Gate *gate = track; gate < track + GATES; gate++) {
    put_vector(gate->centre), put_vector(gate->forward), put_fraction(gate->pad);
  }
  return scene;
}
