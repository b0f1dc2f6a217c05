use mls_rs::{
    MlsRules,
    client_builder::PaddingMode,
    group::{GroupContext, Roster},
    mls_rules::{CommitDirection, CommitOptions, CommitSource, EncryptionOptions, ProposalBundle},
};

use crate::Refusal;

#[derive(Debug, Clone)]
pub(super) struct Rules;

impl MlsRules for Rules {
    type Error = Refusal;

    /// Every commit passes through here, so refusing all lets the optimiser drop the code that
    /// applies proposals.
    fn filter_proposals(
        &self,
        _: CommitDirection,
        _: CommitSource,
        _: &Roster,
        _: &GroupContext,
        proposals: ProposalBundle,
    ) -> Result<ProposalBundle, Refusal> {
        if cfg!(feature = "commits") { Ok(proposals) } else { Err(Refusal::Invalid) }
    }

    /// A commit with a path replaces the committer's keys.
    fn commit_options(
        &self,
        _: &Roster,
        _: &GroupContext,
        _: &ProposalBundle,
    ) -> Result<CommitOptions, Refusal> {
        Ok(CommitOptions::new().with_path_required(true))
    }

    /// Padmé costs a short message 8 bytes.
    fn encryption_options(
        &self,
        _: &Roster,
        _: &GroupContext,
    ) -> Result<EncryptionOptions, Refusal> {
        Ok(EncryptionOptions::new(false, PaddingMode::Padme))
    }
}
