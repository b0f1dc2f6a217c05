//! The glue between [`Game`] and the functions that a module exports.

use crate::{Game, MAX_RULES, Step};

/// What a module holds between calls.
pub struct Module<G> {
    rules: [i64; MAX_RULES],
    rule_count: usize,
    game: Option<G>,
}

impl<G: Game> Module<G> {
    pub const EMPTY: Self = Self { rules: [0; MAX_RULES], rule_count: 0, game: None };

    pub fn rule(&mut self, index: u32, value: i64) {
        if let Some(rule) = self.rules.get_mut(index as usize) {
            *rule = value;
            self.rule_count = self.rule_count.max(index as usize + 1);
        }
    }

    pub fn init(&mut self, seed: u64) {
        self.game = Some(G::new(seed, self.rules.get(..self.rule_count).unwrap_or_default()));
    }

    #[inline]
    pub fn step(&mut self, input: u64) -> Step {
        self.game.as_mut().map_or(Step::Over, |game| game.step(input))
    }

    pub fn game(&self) -> Option<&G> {
        self.game.as_ref()
    }
}

/// Exports a [`Game`] from a WebAssembly module. On any other target it expands to nothing, so the
/// same crate runs natively.
#[macro_export]
macro_rules! export {
    ($game:ty) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            use $crate::{Game, Scene, export::Module};

            static mut MODULE: Module<$game> = Module::EMPTY;
            static mut SCENE: Scene = Scene::new();

            // SAFETY, for every block below: a module has one thread and its host calls one
            // export at a time, so no two of these borrows overlap.

            #[unsafe(no_mangle)]
            extern "C" fn reprise_rule(index: u32, value: i64) {
                unsafe { &mut *&raw mut MODULE }.rule(index, value);
            }

            #[unsafe(no_mangle)]
            extern "C" fn reprise_init(seed: u64) {
                unsafe { &mut *&raw mut MODULE }.init(seed);
            }

            #[unsafe(no_mangle)]
            extern "C" fn reprise_step(input: u64) -> i32 {
                unsafe { &mut *&raw mut MODULE }.step(input) as i32
            }

            #[unsafe(no_mangle)]
            extern "C" fn reprise_stat(index: u32) -> i64 {
                unsafe { &*&raw const MODULE }.game().map_or(0, |game| game.stat(index))
            }

            #[unsafe(no_mangle)]
            extern "C" fn reprise_draw() -> *const Scene {
                let scene = unsafe { &mut *&raw mut SCENE };
                scene.clear();
                if let Some(game) = unsafe { &*&raw const MODULE }.game() {
                    game.draw(scene);
                }
                scene
            }
        };
    };
}

/// The panic handler that a `no_std` game's module needs: a panic becomes a trap.
#[macro_export]
macro_rules! trap_on_panic {
    () => {
        #[cfg(target_arch = "wasm32")]
        #[panic_handler]
        fn trap(_: &::core::panic::PanicInfo) -> ! {
            ::core::arch::wasm32::unreachable()
        }
    };
}
