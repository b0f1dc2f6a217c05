//! Whether a board may count a proved run as it says that it does. It does no I/O.

use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_receipt::Receipt;

use super::{replays::Proved, subject::Subject};
use crate::verify::Failure;

/// The value of each of the board's keys, for a run that it counts as `player`'s at `level`.
pub fn values(
    subject: &Subject,
    player: &str,
    level: Level,
    proved: &Proved,
) -> Result<Vec<i64>, Failure> {
    let receipt = &proved.receipt;
    if receipt.player != player {
        let detail = format!("the run was played by player {}", receipt.player);
        return Err(Failure::new("wrong_player", detail));
    }
    check_round(subject, receipt)?;
    check_period(subject, receipt)?;
    check_level(subject, level, proved).map_err(|why| Failure::new("wrong_level", why))?;
    subject.board.values_of(receipt.finished, &receipt.stats, level).map_err(|exclusion| {
        Failure::new("not_eligible", format!("the board does not take it: {}", exclusion.code()))
    })
}

/// A receipt has the level under the strictest board. The times in it bear out `online` on a laxer
/// one, and nothing bears out more.
pub fn is_on_trust(level: Level, receipt: &Receipt) -> bool {
    level > receipt.level.max(Level::Online)
}

fn check_round(subject: &Subject, receipt: &Receipt) -> Result<(), Failure> {
    let wanted = subject.round.as_ref().map(|_| &subject.board.name);
    if receipt.challenge.as_ref() != wanted {
        let drawn_on = receipt.challenge.as_ref();
        let drawn_on = drawn_on.map_or("no challenge".into(), |it| format!("the challenge {it:?}"));
        return Err(Failure::new("not_eligible", format!("its ticket was drawn on {drawn_on}")));
    }
    let Receipt { seed, version, .. } = receipt;
    match &subject.round {
        Some(round) if (round.seed, &round.version) != (Some(*seed), version) => {
            let detail = format!("its seed {seed} and version {version} are not the challenge's");
            Err(Failure::new("wrong_seed", detail))
        }
        _ => Ok(()),
    }
}

fn check_period(subject: &Subject, receipt: &Receipt) -> Result<(), Failure> {
    let [issued_at, arrived_at] = [receipt.issued_at_ms, receipt.arrived_at_ms].map(instant);
    let detail = if subject.board.period_at(issued_at) != Some(subject.period) {
        format!("its ticket was issued at {issued_at}, outside of the period")
    } else if subject.period.is_final(arrived_at) {
        format!("it arrived at {arrived_at}, when the period was final")
    } else {
        return Ok(());
    };
    Err(Failure::new("wrong_period", detail))
}

fn check_level(subject: &Subject, level: Level, proved: &Proved) -> Result<(), String> {
    let Proved { receipt, tick_rate } = proved;
    let length = tick_rate.map_or(0, |rate| i64::from(receipt.frames) * 1_000 / i64::from(rate));
    let late = receipt.arrived_at_ms.saturating_sub(receipt.issued_at_ms).saturating_sub(length);
    match level {
        _ if level < subject.level => Err(format!("it is {level}, below {}", subject.level)),
        Level::Offline => Ok(()),
        _ if receipt.stocked || receipt.challenge.is_some() => {
            Err(format!("it is listed as {level}, and its seed was known beforehand"))
        }
        _ if late > i64::from(subject.board.allowance_secs) * 1_000 => {
            Err(format!("it is listed as {level}, and arrived {} s late", late / 1_000))
        }
        _ => Ok(()),
    }
}

fn instant(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::MAX)
}
