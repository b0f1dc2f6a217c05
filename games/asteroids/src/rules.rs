/// The most ships that a player can hold.
pub const MAX_LIVES: u32 = 6;

/// The rules of `game.toml`, in its order.
#[derive(Debug, Clone, Hash)]
pub struct Rules {
    pub lives: u32,
    pub points_per_life: u32,
    pub safe_frames: u32,
    pub first_wave_rocks: u32,
    pub waves_per_boss: u32,
    pub boss_health: u32,
    pub rocks_per_drop: u32,
    pub power_frames: u32,
}

impl Rules {
    /// Brings each value into the range that the game can play; a missing one counts as 1.
    pub fn new(values: &[i64]) -> Self {
        let mut values = values.iter();
        let mut up_to = |most: u32| values.next().map_or(1, |&v| v.clamp(1, most.into()) as u32);
        Self {
            lives: up_to(MAX_LIVES),
            points_per_life: up_to(u32::MAX),
            safe_frames: up_to(1_000_000),
            first_wave_rocks: up_to(1000),
            waves_per_boss: up_to(1000),
            boss_health: up_to(10_000),
            rocks_per_drop: up_to(u32::MAX),
            power_frames: up_to(1_000_000),
        }
    }
}
