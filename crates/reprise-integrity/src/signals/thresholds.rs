/// Where each signal raises its flag. 0 turns that test off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Thresholds {
    /// Players who draw tickets at one address in a day.
    pub address_players: u32,
    /// Tickets drawn at one address in a day.
    pub address_tickets: u32,
    /// How far a device's timings are from the server's clock, or behind the game's pace.
    pub drift_percent: u32,
    /// The share of a button's presses in half a minute that are too quick for a finger.
    pub quick_percent: u32,
    /// Presses of a button in a row that are the same to the frame.
    pub even_presses: u32,
    /// Moves a second, over a whole turn-based run.
    pub moves_per_second: u32,
    /// The share of a tape that is also in an earlier one.
    pub copy_percent: u32,
    /// The same in a turn-based game.
    pub copy_percent_turn_based: u32,
    /// A player's fresh tickets for one game in a day that came to nothing.
    pub abandoned_tickets: u32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            // Several classes of a school, each pupil with a book and forty runs.
            address_players: 200,
            address_tickets: 10_000,
            drift_percent: 10,
            quick_percent: 30,
            even_presses: 40,
            moves_per_second: 20,
            // Hands never repeat eight inputs to the frame, but people do share openings.
            copy_percent: 25,
            copy_percent_turn_based: 60,
            abandoned_tickets: 100,
        }
    }
}

/// Whether `value` has reached a threshold that is on.
pub(super) fn reaches(value: impl Into<i64>, threshold: u32) -> bool {
    threshold > 0 && value.into() >= threshold.into()
}
