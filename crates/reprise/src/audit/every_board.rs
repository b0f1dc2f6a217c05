//! Auditing all of a server's boards, as after a restore or a move.

use std::process::ExitCode;

use anyhow::Result;
use reprise_protocol::Level;
use reprise_replay::manifest::Board;
use serde::Deserialize;

use super::{
    Args,
    answers::{Game, Page},
    run,
    server::Server,
    subject::{Wanted, last_final},
};

#[derive(Deserialize)]
struct Games {
    games: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// Audits the period that `reprise audit` would, of each board that has entries in it.
pub fn every_board(url: &str) -> Result<ExitCode> {
    let server = Server::new(url, 1)?;
    let Games { games } = server.json(&["games"], &[])??;
    let mut exit = ExitCode::SUCCESS;
    for Named { name: game } in games {
        let Game { boards } = server.json(&["games", &game], &[])??;
        for Board { name: board, challenge, .. } in boards {
            let path = ["games", &game, "boards", &board];
            let has_entries = match challenge {
                Some(_) => last_final(&server, &path)?.is_some(),
                None => server.json::<Page>(&path, &[])??.total > 0,
            };
            let wanted = Wanted { game: game.clone(), board, period: None, level: Level::Offline };
            let args = Args { url: url.into(), wanted, server_key: None, jobs: None, json: false };
            if has_entries && run(args)? != ExitCode::SUCCESS {
                exit = ExitCode::FAILURE;
            }
        }
    }
    Ok(exit)
}
