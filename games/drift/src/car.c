#include "car.h"

#include "track.h"

#define SECONDS (1.0f / FRAMES_PER_SECOND)

// Metres a second, each second.
#define THRUST 23.0f
#define BOOST_THRUST 52.0f
// The share of the speed that goes in a second.
#define DRAG 0.44f
#define VERGE_DRAG 1.1f
// The share of the gap to the wanted spin that closes in a frame.
#define STEERING_RESPONSE 0.16f
#define BUMP_SPIN 0.012f
// Metres a second into a wall. Less is a scrape.
#define CRASH_SPEED 6.0f

enum { FRAMES_PER_BOOST_LEVEL = 22, PAD_BOOST_FRAMES = 36 };

typedef struct {
  // Radians a second at full lock.
  float spin;
  // The share of the sideways speed that goes in a second, and how much of that goes forward.
  float grip, recovery;
} Tyres;

static const Tyres GRIPPING = {1.35f, 7.0f, 0.0f}, DRIFTING = {2.0f, 3.2f, 0.2f};

static void turn(Car *car, float radians) {
  car->heading = unit(add(car->heading, scale(right_of(car->heading), radians)));
}

static int boost(Car *car, int frames) {
  if (frames > car->boost_frames) car->boost_frames = frames;
  return frames > 0 ? BOOSTED : 0;
}

static int release_charge(Car *car) {
  int level = (int)(car->charge / CHARGE_PER_LEVEL);
  car->charge = 0;
  return boost(car, (level < BOOST_LEVELS ? level : BOOST_LEVELS) * FRAMES_PER_BOOST_LEVEL);
}

static int meet_wall(Car *car, const Gate *gate, float offset) {
  Vector outward = scale(right_of(gate->forward), offset > 0 ? 1 : -1);
  car->position = subtract(car->position, scale(outward, __builtin_fabsf(offset) - WALL));
  car->charge = 0;
  // The wall turns the nose down the road, so nobody is stuck against it.
  if (dot(car->heading, outward) > -0.1f) {
    turn(car, dot(right_of(car->heading), subtract(gate->forward, outward)) > 0 ? 0.06f : -0.06f);
  }
  float impact = dot(car->velocity, outward);
  if (impact <= 0) return 0;
  car->velocity = subtract(car->velocity, scale(outward, 1.3f * impact));
  if (impact < CRASH_SPEED) return 0;
  car->velocity = scale(car->velocity, 0.75f);
  car->boost_frames = 0;
  return CRASHED;
}

static int meet_road(Car *car) {
  if (distance_past(gate_at(car->gate + 1), car->position) >= 0) car->gate++;
  else if (distance_past(gate_at(car->gate), car->position) < 0) car->gate--;

  const Gate *gate = gate_at(car->gate);
  float offset = dot(subtract(car->position, gate->centre), right_of(gate->forward));
  if (__builtin_fabsf(offset) > ROAD_EDGE) {
    car->velocity = scale(car->velocity, 1 - VERGE_DRAG * SECONDS);
    return ON_VERGE | (__builtin_fabsf(offset) > WALL ? meet_wall(car, gate, offset) : 0);
  }
  if (gate->pad == 0 || __builtin_fabsf(offset - gate->pad) > PAD_EDGE) return 0;
  bool was_on_pad = car->boost_frames >= PAD_BOOST_FRAMES - 1;
  int events = boost(car, PAD_BOOST_FRAMES);
  return was_on_pad ? 0 : events;
}

int car_drive(Car *car, Controls controls) {
  const Tyres *tyres = controls.drifting ? &DRIFTING : &GRIPPING;
  int events = !controls.drifting && car->charge > 0 ? release_charge(car) : 0;

  float pull = controls.steering * tyres->spin * STEERING_RESPONSE + controls.bump * BUMP_SPIN;
  car->spin = car->spin * (1 - STEERING_RESPONSE) + pull;
  turn(car, car->spin * SECONDS);

  Vector right = right_of(car->heading);
  float ahead = dot(car->velocity, car->heading), sideways = dot(car->velocity, right);
  float slid = __builtin_fabsf(sideways), grip = tyres->grip * SECONDS;
  float thrust = car->boost_frames > 0 ? BOOST_THRUST * SECONDS : THRUST * SECONDS;
  ahead = ahead * (1 - DRAG * SECONDS) + (thrust + slid * (grip * tyres->recovery));
  car->velocity = add(scale(car->heading, ahead), scale(right, sideways * (1 - grip)));
  car->position = add(car->position, scale(car->velocity, SECONDS));
  if (car->boost_frames > 0) car->boost_frames--;

  if (controls.drifting && slid > 5) {
    car->charge += slid * SECONDS;
    events |= SLIDING;
  }
  return events | meet_road(car);
}
