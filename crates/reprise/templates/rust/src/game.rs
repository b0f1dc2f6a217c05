//! The simulation. The server runs it too, so it may depend on nothing but the seed, the rules and
//! the inputs: no clock, and no other source of randomness.

/// The side of the square field.
const FIELD: i32 = 1000;
const PADDLE_Y: i32 = 900;
const PADDLE_REACH: i32 = 100;
const PADDLE_SPEED: i32 = 16;
const STARS: i32 = 3;
const POINTS_PER_STAR: i64 = 10;

const LEFT: u64 = 1;
const RIGHT: u64 = 2;

struct Star {
    x: i32,
    y: i32,
}

#[derive(Default)]
pub struct Game {
    random: u64,
    paddle: i32,
    stars: Vec<Star>,
    caught: i32,
    score: i64,
    lives: i64,
}

impl Game {
    pub fn new(seed: u64, rules: &[i64]) -> Self {
        let mut game = Self { random: seed, paddle: FIELD / 2, lives: rules[0], ..Self::default() };
        game.stars = (0..STARS).map(|nth| game.new_star(-nth * PADDLE_Y / STARS)).collect();
        game
    }

    /// Plays one frame, and says whether it ended the game.
    pub fn step(&mut self, input: u64) -> bool {
        let direction = i32::from(input & RIGHT != 0) - i32::from(input & LEFT != 0);
        self.paddle = (self.paddle + direction * PADDLE_SPEED).clamp(0, FIELD);

        let fall = 4 + self.caught / 6;
        for nth in 0..self.stars.len() {
            let star = &mut self.stars[nth];
            star.y += fall;
            if star.y < PADDLE_Y {
                continue;
            }
            if (star.x - self.paddle).abs() <= PADDLE_REACH {
                self.caught += 1;
                self.score += POINTS_PER_STAR;
            } else {
                self.lives -= 1;
            }
            self.stars[nth] = self.new_star(0);
        }
        self.lives <= 0
    }

    pub fn stat(&self, index: u32) -> i64 {
        if index == 0 { self.score } else { self.lives }
    }

    /// The paddle's x, y and reach, and then each star's x and y. `view.js` reads them.
    pub fn draw(&self, scene: &mut Vec<i32>) {
        scene.extend([self.paddle, PADDLE_Y, PADDLE_REACH]);
        scene.extend(self.stars.iter().flat_map(|star| [star.x, star.y]));
    }

    fn new_star(&mut self, y: i32) -> Star {
        Star { x: FIELD / 10 + self.random_below(FIELD * 8 / 10), y }
    }

    fn random_below(&mut self, bound: i32) -> i32 {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.random >> 33) as i32 % bound
    }
}
