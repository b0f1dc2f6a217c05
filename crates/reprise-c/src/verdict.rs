use std::{ptr, time::Duration};

use reprise_client::games::{Accepted, Ending, Verdict};

use crate::{
    client::RepriseClient,
    failure::{Failure, Result, free, guard},
    header::{self, ReprisePlacing, RepriseVerdictInfo},
    page::level,
    pointers::{Out, Text, emptied, required},
    strings::Strings,
};

pub struct RepriseVerdict {
    inner: Verdict,
    strings: Strings,
}

impl RepriseVerdict {
    fn accepted(&self) -> Result<&Accepted> {
        match &self.inner.ending {
            Ending::Accepted(run) => Ok(run),
            _ => Err(Failure::invalid("the run was not accepted")),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_poll(
    client: Option<&RepriseClient>,
    timeout_ms: u32,
    verdict: Out<'_, Option<Box<RepriseVerdict>>>,
) -> i32 {
    guard(|| {
        let verdict = emptied(verdict, "verdict")?;
        let timeout = Duration::from_millis(timeout_ms.into());
        let oldest = required(client, "client")?.games.verdict(timeout)?;
        *verdict =
            oldest.map(|inner| Box::new(RepriseVerdict { inner, strings: Strings::default() }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_confirm(
    client: Option<&RepriseClient>,
    verdict: Option<&RepriseVerdict>,
) -> i32 {
    guard(|| {
        let (client, verdict) = (required(client, "client")?, required(verdict, "verdict")?);
        Ok(client.games.confirm_verdict(verdict.inner.id)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_free(verdict: Option<Box<RepriseVerdict>>) {
    free(verdict);
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_info(
    verdict: Option<&RepriseVerdict>,
    info: Out<'_, RepriseVerdictInfo>,
) -> i32 {
    guard(|| {
        let RepriseVerdict { inner, strings } = required(verdict, "verdict")?;
        let any = RepriseVerdictInfo {
            run: strings.lend(&inner.ticket),
            game: strings.lend(&inner.replay.game),
            code: ptr::null(),
            detail: ptr::null(),
            receipt: ptr::null(),
            ending: header::ENDING_ACCEPTED,
            level: header::LEVEL_OFFLINE,
        };
        let unranked = |ending, code: &str, detail: &str| {
            let (code, detail) = (strings.lend(code), strings.lend(detail));
            RepriseVerdictInfo { ending, code, detail, ..any }
        };
        required(info, "info")?.write(match &inner.ending {
            Ending::Accepted(run) => {
                let (receipt, level) = (strings.lend(&run.receipt), level(run.level));
                RepriseVerdictInfo { receipt, level, ..any }
            }
            Ending::Refused { code, detail } => unranked(header::ENDING_REFUSED, code, detail),
            Ending::Failed { reason, .. } => {
                let detail = format!("this device gave the run up: {reason:?}");
                unranked(header::ENDING_FAILED, "given_up", &detail)
            }
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_stat(
    verdict: Option<&RepriseVerdict>,
    name: Text<'_>,
    value: Out<'_, i64>,
) -> i32 {
    guard(|| {
        let (run, name) = (required(verdict, "verdict")?.accepted()?, name.required("name")?);
        let unknown = || Failure::invalid(format!("the verdict has no stat {name:?}"));
        required(value, "value")?.write(*run.stats.get(name).ok_or_else(unknown)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_verdict_placing(
    verdict: Option<&RepriseVerdict>,
    board: Text<'_>,
    placing: Out<'_, ReprisePlacing>,
) -> i32 {
    guard(|| {
        let (verdict, board) = (required(verdict, "verdict")?, board.required("board")?);
        let unknown = || Failure::invalid(format!("the verdict has no board {board:?}"));
        let found = verdict.accepted()?.boards.iter().find(|it| it.board == board);
        let found = found.ok_or_else(unknown)?;
        required(placing, "placing")?.write(ReprisePlacing {
            rank: found.standing.map_or(0, |it| it.rank),
            reason: verdict.strings.lend_or_null(found.reason.as_deref()),
            improved: found.standing.is_some_and(|it| it.improved).into(),
        });
        Ok(())
    })
}
