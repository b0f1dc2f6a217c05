//! The functions that Reprise calls. The game itself is in `game.rs`.

mod game;

use std::cell::RefCell;

use game::Game;

thread_local! {
    static RULES: RefCell<Vec<i64>> = RefCell::default();
    static GAME: RefCell<Game> = RefCell::default();
    static SCENE: RefCell<Vec<i32>> = RefCell::default();
}

/// Rules come in the manifest's order.
#[unsafe(no_mangle)]
extern "C" fn reprise_rule(_index: u32, value: i64) {
    RULES.with_borrow_mut(|rules| rules.push(value));
}

#[unsafe(no_mangle)]
extern "C" fn reprise_init(seed: u64) {
    GAME.set(RULES.with_borrow(|rules| Game::new(seed, rules)));
}

#[unsafe(no_mangle)]
extern "C" fn reprise_step(input: u64) -> i32 {
    GAME.with_borrow_mut(|game| game.step(input)).into()
}

#[unsafe(no_mangle)]
extern "C" fn reprise_stat(index: u32) -> i64 {
    GAME.with_borrow(|game| game.stat(index))
}

/// The address of a length, and then that many words: what `game.scene()` gives the view.
#[unsafe(no_mangle)]
extern "C" fn reprise_draw() -> *const i32 {
    SCENE.with_borrow_mut(|scene| {
        scene.clear();
        GAME.with_borrow(|game| game.draw(scene));
        scene.insert(0, scene.len() as i32);
        scene.as_ptr()
    })
}
