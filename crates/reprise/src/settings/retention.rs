//! The settings of retention: the flags `--retention-*`, and the file's table `[retention]`.

use std::num::{NonZeroU16, NonZeroU32};

use reprise_server::RetentionConfig;
use serde::Deserialize;

#[derive(Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionSettings {
    /// For how long after its expiry an unplayed ticket is kept; 0 is for ever [default: 30]
    #[arg(long = "retention-ticket-days", env = "REPRISE_RETENTION_TICKET_DAYS", value_name = "N")]
    ticket_days: Option<u16>,

    /// For how long a tape that no board needs is kept; 0 is for ever [default: 30]
    #[arg(long = "retention-tape-days", env = "REPRISE_RETENTION_TAPE_DAYS", value_name = "N")]
    tape_days: Option<u16>,

    /// For how long a run without a tape gives its verdict again; 0 is for ever [default: 90]
    #[arg(
        long = "retention-verdict-days",
        env = "REPRISE_RETENTION_VERDICT_DAYS",
        value_name = "N"
    )]
    verdict_days: Option<u16>,

    /// How many runs are kept behind each entry, in case it is hidden [default: 2]
    #[arg(long = "retention-runners-up", env = "REPRISE_RETENTION_RUNNERS_UP", value_name = "N")]
    runners_up: Option<u16>,

    /// What the database may hold for all devices' carried runs [default: 4096]
    #[arg(long = "retention-carried-mib", env = "REPRISE_RETENTION_CARRIED_MIB", value_name = "N")]
    carried_mib: Option<NonZeroU32>,
}

impl RetentionSettings {
    pub fn over(self, file: Self) -> Self {
        Self {
            ticket_days: self.ticket_days.or(file.ticket_days),
            tape_days: self.tape_days.or(file.tape_days),
            verdict_days: self.verdict_days.or(file.verdict_days),
            runners_up: self.runners_up.or(file.runners_up),
            carried_mib: self.carried_mib.or(file.carried_mib),
        }
    }

    pub fn config(&self) -> RetentionConfig {
        let default = RetentionConfig::default();
        let bytes = |mib: NonZeroU32| u64::from(mib.get()) << 20;
        RetentionConfig {
            ticket_days: self.ticket_days.map_or(default.ticket_days, NonZeroU16::new),
            tape_days: self.tape_days.map_or(default.tape_days, NonZeroU16::new),
            verdict_days: self.verdict_days.map_or(default.verdict_days, NonZeroU16::new),
            runners_up: self.runners_up.unwrap_or(default.runners_up),
            carried_bytes: self.carried_mib.map_or(default.carried_bytes, bytes),
            ..default
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_wins_over_the_file_and_no_days_are_for_ever() {
        let file = r#"{ "tape_days": 7, "verdict_days": 0, "runners_up": 0, "carried_mib": 3 }"#;
        let flags = RetentionSettings { tape_days: Some(9), ..Default::default() };
        let config = flags.over(serde_json::from_str(file).unwrap()).config();
        let days = [config.ticket_days, config.tape_days, config.verdict_days];
        assert_eq!(days.map(|days| days.map(NonZeroU16::get)), [Some(30), Some(9), None]);
        assert_eq!((config.runners_up, config.carried_bytes), (0, 3 << 20));
    }
}
