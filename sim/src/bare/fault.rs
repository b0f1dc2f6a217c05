//! Everything that can go wrong, and how often.

use strum::{EnumIter, IntoStaticStr};

use crate::dice::Mishap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "fault: ")]
pub enum Fault {
    PacketLost,
    PacketRepeated,
    PacketReordered,
    PacketVeryLate,
    PacketDamaged,
    LinkFull,

    LinkSilent,
    LinkDown,
    LinksNeverHeal,
    Partition,
    ClockForward,
    ClockBack,
    DiskFull,
    Crash,
    PeersUnloaded,

    SlowCommit,
    CommitFailed,
    CommitFailedButLanded,
    CrashBeforeWrite,
    CrashAfterBlobs,
    CrashAfterRecords,
    CrashBeforeHearing,

    SlowPoll,
    SlowFile,
    UnreadableFile,
    WrongHash,
}

impl Mishap for Fault {
    fn index(self) -> usize {
        self as usize
    }

    fn worst_chance(self) -> f32 {
        match self {
            Self::SlowCommit | Self::SlowFile | Self::LinksNeverHeal => 1.0,
            Self::PacketLost | Self::PacketReordered | Self::LinkFull | Self::SlowPoll => 0.5,
            Self::PacketRepeated
            | Self::PeersUnloaded
            | Self::WrongHash
            | Self::CrashAfterBlobs => 0.3,
            Self::PacketVeryLate | Self::PacketDamaged | Self::LinkSilent | Self::LinkDown => 0.15,
            Self::Partition | Self::ClockForward | Self::ClockBack | Self::Crash => 0.08,
            Self::DiskFull | Self::CommitFailed | Self::CommitFailedButLanded => 0.08,
            Self::CrashBeforeWrite
            | Self::CrashAfterRecords
            | Self::CrashBeforeHearing
            | Self::UnreadableFile => 0.04,
        }
    }
}
