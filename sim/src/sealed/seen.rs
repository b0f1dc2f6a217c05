use reprise_node::Carrying;
use reprise_seal::Refusal;
use strum::{EnumIter, IntoStaticStr};

/// Something that a node did.
#[derive(Debug, Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "sealed outcome: ")]
pub enum Seen {
    Queued,
    QueuedForGroup,
    SendRefused,
    RolledBack,
    MessageReceived,
    GroupMessageReceived,
    FileReceived,
    Delivered,
    RejectedByGroup,
    SentWithoutAck,
    Cancelled,
    Evicted,
    Expired,
    RetriesExhausted,

    AskedForKeys,
    KeysUpdated,
    ConversationLost,
    KeyGone,
    SealedAgain,
    GroupMessageInConversation,
    RecordSetAside,
    HungUp,

    RefusedForged,
    RefusedReplayed,
    RefusedStale,
    RefusedAheadOfClock,
    RefusedKeyPackageExpired,
    RefusedKeyPackageNotYetValid,
    RefusedKeyPackageUnknown,
    RefusedNotAMember,
    RefusedOtherwise,

    Held,
    NotHeld,
    CarrierTook,
    CarrierRefused,
    CarrierPassedOn,
    CarrierHandedOver,
    CarrierDropped,

    MemberLeft,
    StewardLeft,
    SentAfterRemoval,
    OwedAfterHealing,
    GroupAgreed,
}

impl From<Refusal> for Seen {
    fn from(why: Refusal) -> Self {
        match why {
            Refusal::Forged => Self::RefusedForged,
            Refusal::Replayed => Self::RefusedReplayed,
            Refusal::Stale => Self::RefusedStale,
            Refusal::AheadOfClock => Self::RefusedAheadOfClock,
            Refusal::KeyPackageExpired => Self::RefusedKeyPackageExpired,
            Refusal::KeyPackageNotYetValid => Self::RefusedKeyPackageNotYetValid,
            Refusal::KeyPackageUnknown => Self::RefusedKeyPackageUnknown,
            Refusal::NotAMember => Self::RefusedNotAMember,
            _ => Self::RefusedOtherwise,
        }
    }
}

impl From<Carrying> for Seen {
    fn from(what: Carrying) -> Self {
        match what {
            Carrying::Took => Self::CarrierTook,
            Carrying::Refused => Self::CarrierRefused,
            Carrying::PassedOn => Self::CarrierPassedOn,
            Carrying::HandedOver => Self::CarrierHandedOver,
            Carrying::Dropped => Self::CarrierDropped,
        }
    }
}
