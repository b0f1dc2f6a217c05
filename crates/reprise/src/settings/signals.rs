//! The signals' thresholds: the flags `--signals-*`, and the file's table `[signals]`.

use reprise_server::Thresholds;
use serde::Deserialize;

macro_rules! thresholds {
    ($(#[$help:meta] $field:ident, $flag:literal, $variable:literal;)*) => {
        #[derive(Default, clap::Args, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct SignalSettings {
            $(
                #[$help]
                #[arg(id = $flag, long = $flag, env = $variable, value_name = "N")]
                $field: Option<u32>,
            )*
        }

        impl SignalSettings {
            pub fn over(self, file: Self) -> Self {
                Self { $($field: self.$field.or(file.$field)),* }
            }

            pub fn config(&self) -> Thresholds {
                let default = Thresholds::default();
                Thresholds { $($field: self.$field.unwrap_or(default.$field)),* }
            }
        }
    };
}

thresholds! {
    /// Flag at this many players from one address in a day; 0 turns a signal off [default: 200]
    address_players, "signals-address-players", "REPRISE_SIGNALS_ADDRESS_PLAYERS";
    /// Flag at this many tickets from one address in a day [default: 10000]
    address_tickets, "signals-address-tickets", "REPRISE_SIGNALS_ADDRESS_TICKETS";
    /// Flag frame timings that are off by this share [default: 10]
    drift_percent, "signals-drift-percent", "REPRISE_SIGNALS_DRIFT_PERCENT";
    /// Flag when this share of a button's presses is too quick for a finger [default: 30]
    quick_percent, "signals-quick-percent", "REPRISE_SIGNALS_QUICK_PERCENT";
    /// Flag at this many identical presses in a row [default: 40]
    even_presses, "signals-even-presses", "REPRISE_SIGNALS_EVEN_PRESSES";
    /// Flag a turn-based run that is this quick [default: 20]
    moves_per_second, "signals-moves-per-second", "REPRISE_SIGNALS_MOVES_PER_SECOND";
    /// Flag a tape of which this share is in an earlier one [default: 25]
    copy_percent, "signals-copy-percent", "REPRISE_SIGNALS_COPY_PERCENT";
    /// The same in a turn-based game [default: 60]
    copy_percent_turn_based, "signals-copy-percent-turn-based", "REPRISE_SIGNALS_COPY_PERCENT_TURN_BASED";
    /// Flag at this many abandoned tickets in a day [default: 100]
    abandoned_tickets, "signals-abandoned-tickets", "REPRISE_SIGNALS_ABANDONED_TICKETS";
}
