//! Everything that can go wrong, and how often.

use strum::{EnumIter, IntoStaticStr};

use crate::dice::Mishap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "sealed fault: ")]
pub enum Fault {
    PacketLost,
    PacketRepeated,
    PacketReordered,
    PacketDamaged,
    LinkFull,
    LinkSilent,
    LinkDown,
    Partition,

    ClockForward,
    ClockBack,
    DaysPass,
    Crash,
    PeersUnloaded,
    SlowLoad,
    SlowCommit,
    CommitFailed,
    CommitFailedButLanded,
    CrashBeforeWrite,
    CrashBeforeHearing,
    PeerRecordDamaged,
    GroupRecordDamaged,
    KeyPackageDamaged,
    StoreWiped,

    AdversaryStays,
    // From here on, they are the adversary's doing.
    HolderSaysNothing,
    HolderRefuses,
    HolderLies,
    HolderDelays,
    HolderAlters,
    HolderMisroutes,
    HolderRelabels,
    HolderReplays,
    WrongKeyPackage,
    UsedKeyPackage,
    WrongStock,
    ImpostorReplays,
}

impl Fault {
    pub fn is_hostile(self) -> bool {
        self > Self::AdversaryStays
    }

    pub fn costs_keys(self) -> bool {
        use Fault::*;
        matches!(self, ClockForward | ClockBack | DaysPass | PeerRecordDamaged | StoreWiped)
    }
}

impl Mishap for Fault {
    fn index(self) -> usize {
        self as usize
    }

    fn worst_chance(self) -> f32 {
        use Fault::*;
        match self {
            SlowCommit | SlowLoad | AdversaryStays | HolderLies | HolderReplays => 1.0,
            WrongKeyPackage | UsedKeyPackage | ImpostorReplays => 1.0,
            PacketReordered | HolderDelays | WrongStock | PeersUnloaded => 0.5,
            PacketLost | PacketRepeated | LinkFull | HolderSaysNothing | HolderRefuses => 0.25,
            HolderAlters | HolderMisroutes | HolderRelabels | LinkSilent | LinkDown => 0.25,
            Partition | DaysPass | Crash | PeerRecordDamaged => 0.12,
            ClockForward | ClockBack | PacketDamaged | KeyPackageDamaged => 0.06,
            CommitFailed | CommitFailedButLanded | GroupRecordDamaged | StoreWiped => 0.04,
            CrashBeforeWrite | CrashBeforeHearing => 0.02,
        }
    }
}
