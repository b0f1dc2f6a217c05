//! The bot's games, natively and in the committed module.

use std::time::Instant;

use asteroids::World;
use asteroids_bot::{INPUT_BITS, RULES, Run, STATS, play, stats};
use reprise_game::{Game, Scene, tape::Tape};
use reprise_replay::{BACKSTOP, Package, Sandbox};

const TEN_MINUTES: u32 = 36_000;

fn bundled() -> Package {
    Package::load("../../../crates/reprise-server/generated/games/asteroids/game.toml")
        .expect("the bundled game is committed")
}

fn tape(run: &Run) -> Tape<'_> {
    Tape::new(INPUT_BITS, run.frames, &run.tape).expect("the bot records whole tapes")
}

#[test]
fn the_bot_plays_by_the_manifest() {
    let manifest = bundled().manifest;
    assert!(manifest.rules.iter().map(|rule| rule.value).eq(RULES));
    assert_eq!(manifest.stats, STATS);
    assert_eq!(manifest.input_bits, INPUT_BITS);
}

#[test]
fn the_bot_survives_most_ten_minute_games_on_a_busy_field() {
    let runs: Vec<_> = (0..10).map(|seed| play(seed, TEN_MINUTES)).collect();
    let lost: Vec<_> = runs.iter().filter(|run| run.finished).map(|run| run.seed).collect();
    assert!(lost.len() <= 3, "lost on seeds {lost:?}");
    let objects = runs.iter().map(|run| run.mean_objects).sum::<f64>() / runs.len() as f64;
    assert!(objects >= 40.0, "{objects} objects");
}

#[test]
fn the_sandbox_agrees_with_the_native_build() {
    let package = bundled();
    let game = Sandbox::new(1).unwrap().compile(&package.manifest, &package.module).unwrap();
    let to_the_end = play(3, package.manifest.limits.max_frames);
    assert!(to_the_end.finished, "the game must outgrow even the bot");

    for run in [play(0, 0), play(1, 601), play(u64::MAX, TEN_MINUTES), to_the_end] {
        let outcome = game.replay(run.seed, tape(&run), Instant::now() + BACKSTOP).unwrap();
        assert_eq!(run.stats, STATS.map(|name| outcome.stats[name]), "seed {}", run.seed);
        assert_eq!(run.finished, outcome.finished, "seed {}", run.seed);
    }
}

#[test]
fn drawing_shows_every_object_and_changes_nothing() {
    const RECORD_WORDS: usize = 8;
    let run = play(5, 7200);
    let (mut world, mut scene) = (World::new(run.seed, &RULES), Scene::new());
    for input in tape(&run).inputs() {
        world.step(input);
        scene.clear();
        world.draw(&mut scene);
        assert!(scene.words().len() / RECORD_WORDS >= world.live_objects());
    }
    assert_eq!(stats(&world), run.stats);
}
