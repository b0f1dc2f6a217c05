//! What a check can find, and what is to be done about each.

use anyhow::{Result, bail};
use reprise_replay::{
    Manifest, Stats,
    probe::{Cause, Fault},
};

use super::{take::Take, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    ImportCalled,
    Trapped,
    OutOfFuel,
    OutOfMemory,
    StatsChangeState,
    DrawingChangesState,
    DrawingTraps,
    NanBits,
    ResultMismatch,
    FuelNearLimit,
    MemoryNearLimit,
}

pub struct Finding {
    pub kind: Kind,
    /// What tells it from another of its kind, such as the import's name. It may be empty.
    pub subject: String,
    pub detail: String,
    pub advice: &'static str,
    /// The run up to and with the frame at fault. With no frames, the fault is in starting up.
    pub take: Take,
    /// The stats that the player's device has by then, if they are not the server's.
    pub claimed: Option<Stats>,
    /// How many tapes showed it.
    pub tapes: u64,
}

impl Finding {
    pub fn new(kind: Kind, take: Take, detail: String) -> Self {
        Self {
            kind,
            subject: String::new(),
            detail,
            advice: kind.advice(),
            take,
            claimed: None,
            tapes: 1,
        }
    }

    pub fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    /// Of a call that the server makes too. `doing` completes "The module trapped while".
    pub fn of_fault(fault: &Fault, take: Take, doing: &str, manifest: &Manifest) -> Result<Self> {
        let what = format!("The module {} while {doing}{}.", deed(fault)?, words::place(fault));
        let finding = match &fault.cause {
            Cause::Import(name) => Self::new(Kind::ImportCalled, take, what).about(name),
            Cause::OutOfFuel => Self::new(Kind::OutOfFuel, take, what),
            Cause::OutOfMemory => {
                let detail = format!("{what} memory_mib is {}.", manifest.limits.memory_mib);
                Self::new(Kind::OutOfMemory, take, detail)
            }
            Cause::Trap(_) | Cause::Host(_) => {
                Self::new(Kind::Trapped, take, what).about(words::place(fault))
            }
        };
        Ok(Self { advice: advice_on(fault).unwrap_or(finding.advice), ..finding })
    }

    /// Counted from 0, as in the server's verdicts.
    pub fn frame(&self) -> Option<u32> {
        self.take.frames().checked_sub(1)
    }

    /// Keeps the shorter tape.
    pub fn and(self, other: Self) -> Self {
        let tapes = self.tapes + other.tapes;
        Self { tapes, ..if other.take.frames() < self.take.frames() { other } else { self } }
    }
}

/// What the module did. A failure of this machine's is no finding.
pub fn deed(fault: &Fault) -> Result<String> {
    Ok(match &fault.cause {
        Cause::Import(name) => format!("called its import {name}"),
        Cause::Trap(trap) => format!("trapped ({trap})"),
        Cause::OutOfFuel => "ran out of fuel, perhaps in an endless loop,".into(),
        Cause::OutOfMemory => "was refused more memory".into(),
        Cause::Host(cause) => bail!("the sandbox failed: {cause}"),
    })
}

/// For an import or a trap that a compiler writes, and that its source therefore never names.
pub fn advice_on(fault: &Fault) -> Option<&'static str> {
    match &fault.cause {
        Cause::Import(name) => match name.as_str() {
            "env.seed" => Some(
                "That is how AssemblyScript seeds Math.random, which the server cannot repeat. \
                 Draw random numbers from the seed that reprise_init is given.",
            ),
            "env.Date.now" | "env.performance.now" => Some(
                "The server has no clock for Date.now or performance.now. Count frames for time, \
                 and draw random numbers from the seed that reprise_init is given.",
            ),
            "env.abort" => Some(
                "AssemblyScript calls it on an index out of range, a null, a failed assertion or \
                 a throw. Look for one of those.",
            ),
            _ => None,
        },
        Cause::Trap(trap) if trap.contains("unreachable") => Some(
            "Compilers put that instruction where a check fails. Look for an index out of range, \
             a panic or a failed assertion.",
        ),
        _ => None,
    }
}

impl Kind {
    pub fn code(self) -> &'static str {
        match self {
            Self::ImportCalled => "import_called",
            Self::Trapped => "trapped",
            Self::OutOfFuel => "out_of_fuel",
            Self::OutOfMemory => "out_of_memory",
            Self::StatsChangeState => "stats_change_state",
            Self::DrawingChangesState => "drawing_changes_state",
            Self::DrawingTraps => "drawing_traps",
            Self::NanBits => "nan_bits",
            Self::ResultMismatch => "result_mismatch",
            Self::FuelNearLimit => "fuel_near_limit",
            Self::MemoryNearLimit => "memory_near_limit",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::ImportCalled => {
                "The server has no imports. Compile the function into the module, or call it only \
                 while drawing."
            }
            Self::Trapped => {
                "The server rejects such a run. If no view can give this input, ignore it in the \
                 module."
            }
            Self::OutOfFuel => {
                "The server rejects such a run. Raise the limit, or do less. Work that is done \
                 once belongs in reprise_init, which has its own fuel."
            }
            Self::OutOfMemory => {
                "A browser grants what the server refuses, so the two part ways. Raise memory_mib, \
                 or free memory."
            }
            Self::StatsChangeState => {
                "A device reads the stats during a run, and the server only at its end. \
                 reprise_stat must change nothing."
            }
            Self::DrawingChangesState => {
                "The server never draws. Drawing must only read the game's state, and needs a \
                 random generator of its own."
            }
            Self::DrawingTraps => "That ends the player's run.",
            Self::NanBits => {
                "A NaN's sign and payload differ between CPUs. Avoid the NaN, or do not hash it, \
                 copy its sign or read its bits."
            }
            Self::ResultMismatch => {
                "The device played something other than this module and these inputs. Record \
                 checkpoints more often to narrow it down."
            }
            Self::FuelNearLimit => "A better player may pass the limit. See the suggested limits.",
            Self::MemoryNearLimit => {
                "A longer run may pass the limit. Raise memory_mib, lower max_frames, or free \
                 memory."
            }
        }
    }
}
