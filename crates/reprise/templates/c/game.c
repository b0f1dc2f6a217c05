// The simulation. The server runs it too, so it may depend on nothing but the seed, the rules and
// the inputs: no clock, and no other source of randomness. There is no C library.

#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name))) name

enum {
  FIELD = 1000, // The side of the square field.
  PADDLE_Y = 900,
  PADDLE_REACH = 100,
  PADDLE_SPEED = 16,
  STARS = 3,
  POINTS_PER_STAR = 10,
};

enum { LEFT = 1, RIGHT = 2 };

typedef struct {
  int32_t x, y;
} Star;

static uint64_t random_state;
static int32_t paddle = FIELD / 2;
static Star stars[STARS];
static int32_t caught;
static int64_t score, lives;

static int32_t random_below(int32_t bound) {
  random_state = random_state * 6364136223846793005u + 1;
  return (int32_t)(random_state >> 33) % bound;
}

static Star new_star(int32_t y) { return (Star){FIELD / 10 + random_below(FIELD * 8 / 10), y}; }

void EXPORT(reprise_rule)(int32_t index, int64_t value) {
  if (index == 0) lives = value;
}

void EXPORT(reprise_init)(uint64_t seed) {
  random_state = seed;
  for (int nth = 0; nth < STARS; nth++) stars[nth] = new_star(-nth * PADDLE_Y / STARS);
}

// Plays one frame, and says whether it ended the game.
int32_t EXPORT(reprise_step)(uint64_t input) {
  if (input & LEFT) paddle -= PADDLE_SPEED;
  if (input & RIGHT) paddle += PADDLE_SPEED;
  paddle = paddle < 0 ? 0 : paddle > FIELD ? FIELD : paddle;

  int32_t fall = 4 + caught / 6;
  for (Star *star = stars; star < stars + STARS; star++) {
    star->y += fall;
    if (star->y < PADDLE_Y) continue;
    if (star->x >= paddle - PADDLE_REACH && star->x <= paddle + PADDLE_REACH) {
      caught += 1;
      score += POINTS_PER_STAR;
    } else {
      lives -= 1;
    }
    *star = new_star(0);
  }
  return lives <= 0;
}

int64_t EXPORT(reprise_stat)(int32_t index) { return index == 0 ? score : lives; }

// A length, and then that many words: what `game.scene()` gives `view.js`. They are the paddle's x,
// y and reach, and then each star's x and y.
const int32_t *EXPORT(reprise_draw)(void) {
  static int32_t scene[1024];
  int32_t length = 0;
  scene[++length] = paddle;
  scene[++length] = PADDLE_Y;
  scene[++length] = PADDLE_REACH;
  for (int nth = 0; nth < STARS; nth++) {
    scene[++length] = stars[nth].x;
    scene[++length] = stars[nth].y;
  }
  scene[0] = length;
  return scene;
}
