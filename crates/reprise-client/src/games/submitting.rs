//! The call that takes a run to the server over HTTP, and which answers settle it.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_protocol::{Accepted, Run, Verdict};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use ureq::http::Method;

use super::{Core, Error, Result, account::Account, api::not_ours, runs::run_in};
use crate::{
    Notice,
    link::{Called, Stop, line},
};

/// Asking again can never change these, nor any 422.
const FINAL: [&str; 8] = [
    "ticket_not_found",
    "not_your_ticket",
    "too_large",
    "invalid_input",
    "invalid_encoding",
    "hash_mismatch",
    "ticket_spent",
    "ticket_expired",
];

impl Core {
    pub fn keep_submitting(&self, stop: &Stop) {
        let Some(account) = self.await_account(stop) else { return };
        line::keep_calling(&self.host, stop, account.server, |payload| match run_in(payload) {
            Some(run) => self.call(self.stored_account().as_ref().unwrap_or(&account), &run, stop),
            None => Called::Rejected(Vec::new()),
        });
    }

    /// Its reasons are a closed set, so a code from a newer server is not counted.
    pub fn count(&self, outcome: &str) {
        if let Some(telemetry) = &self.telemetry {
            telemetry.emit_named("runs_submitted", outcome, 0).ok();
        }
    }

    /// An ending is counted when its event is confirmed, since it may also come by a carrier.
    fn call(&self, account: &Account, run: &Run, stop: &Stop) -> Called {
        let error = match self.put_as_its_player(account, run) {
            Ok(accepted) => return Called::Accepted(Verdict::Accepted(accepted).encode()),
            Err(Error::Server { status, code, detail, .. })
                if status == 422 || FINAL.contains(&&*code) =>
            {
                return Called::Rejected(Verdict::Refused { code, detail }.encode());
            }
            Err(error) => error,
        };
        if !stop.is_raised() {
            self.count(error.code().unwrap_or("unreachable"));
        }
        let called = setback(&error);
        if let Called::Unreachable(_) = called {
            let (peer, reason) = (Some(account.server), error.to_string());
            self.host.notices.post(Notice::LinkFailed { peer, reason });
        }
        called
    }

    /// A former player's token may have been revoked, and that is no reason to give the run up.
    fn put_as_its_player(&self, account: &Account, run: &Run) -> Result<Accepted> {
        let mut answer = self.put(&account.token, run);
        let mut revoked = None;
        for token in &account.former_tokens {
            match answer.as_ref().err().and_then(Error::code) {
                Some("not_your_ticket") => {}
                Some("unauthenticated") => revoked = answer.err(),
                _ => return answer,
            }
            answer = self.put(token, run);
        }
        answer.map_err(|error| {
            revoked.filter(|_| error.code() == Some("not_your_ticket")).unwrap_or(error)
        })
    }

    fn put(&self, token: &str, run: &Run) -> Result<Accepted> {
        let body = json!({
            "frames": run.frames,
            "tape": BASE64_STANDARD.encode(&run.tape),
            "sha256": hex::encode(Sha256::digest(&run.tape)),
            "claimed": run.claimed,
            "timeline": serde_json::from_slice::<Value>(&run.timeline).ok(),
        });
        self.ask(|api| {
            let request = api.send(Method::PUT, &["tickets", &run.ticket.id, "run"], body);
            let accepted: Accepted = request.token(token).json()?;
            let is_it = accepted.id == run.ticket.id;
            if is_it { Ok(accepted) } else { Err(not_ours("it is another run's verdict")) }
        })
    }
}

fn setback(error: &Error) -> Called {
    let Error::Server { status, code, retry_after, .. } = error else {
        return Called::Unreachable(Duration::ZERO);
    };
    match (status, &**code) {
        (429, _) | (_, "busy") => Called::Busy(*retry_after),
        (..500, _) | (_, "timed_out") => Called::NotYet(*retry_after),
        _ => Called::Unreachable(*retry_after),
    }
}
