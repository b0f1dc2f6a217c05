use reprise_client::games::{BoardQuery, Level, Page};

use crate::{
    client::RepriseClient,
    failure::{Failure, free, guard},
    header::{self, RepriseEntry, ReprisePageInfo},
    pointers::{Out, Text, emptied, required},
    strings::Strings,
};

pub struct ReprisePage {
    inner: Page,
    strings: Strings,
}

impl ReprisePage {
    fn new(inner: Page) -> Box<Self> {
        Box::new(Self { inner, strings: Strings::default() })
    }
}

pub fn level(level: Level) -> i32 {
    match level {
        Level::Offline => header::LEVEL_OFFLINE,
        Level::Online => header::LEVEL_ONLINE,
        Level::Witnessed => header::LEVEL_WITNESSED,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_page_fetch(
    client: Option<&RepriseClient>,
    game: Text<'_>,
    board: Text<'_>,
    limit: u32,
    cursor: Text<'_>,
    page: Out<'_, Option<Box<ReprisePage>>>,
) -> i32 {
    guard(|| {
        let page = emptied(page, "page")?;
        let games = &required(client, "client")?.games;
        let (game, board) = (game.required("game")?, board.required("board")?);
        let cursor = cursor.optional("cursor")?.map(String::from);
        let mut query = BoardQuery::default();
        (query.limit, query.cursor) = (Some(limit), cursor);
        *page = Some(ReprisePage::new(games.board(game, board, &query)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_page_around(
    client: Option<&RepriseClient>,
    game: Text<'_>,
    board: Text<'_>,
    limit: u32,
    player_id: Text<'_>,
    page: Out<'_, Option<Box<ReprisePage>>>,
) -> i32 {
    guard(|| {
        let page = emptied(page, "page")?;
        let games = &required(client, "client")?.games;
        let (game, board) = (game.required("game")?, board.required("board")?);
        let player = player_id.required("player_id")?;
        let mut query = BoardQuery::default();
        query.limit = Some(limit);
        *page = Some(ReprisePage::new(games.around(game, board, player, &query)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_page_free(page: Option<Box<ReprisePage>>) {
    free(page);
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_page_info(
    page: Option<&ReprisePage>,
    info: Out<'_, ReprisePageInfo>,
) -> i32 {
    guard(|| {
        let ReprisePage { inner, strings } = required(page, "page")?;
        required(info, "info")?.write(ReprisePageInfo {
            total: inner.total,
            next: strings.lend_or_null(inner.next.as_deref()),
            previous: strings.lend_or_null(inner.prev.as_deref()),
            entries: inner.entries.len() as u32,
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_page_entry(
    page: Option<&ReprisePage>,
    index: u32,
    entry: Out<'_, RepriseEntry>,
) -> i32 {
    guard(|| {
        let ReprisePage { inner: Page { entries, .. }, strings } = required(page, "page")?;
        let found = entries.get(index as usize).ok_or_else(|| {
            Failure::invalid(format!(
                "index is {index}, and the page has {} entries",
                entries.len()
            ))
        })?;
        required(entry, "entry")?.write(RepriseEntry {
            rank: found.rank,
            value: found.value,
            player_id: strings.lend(&found.player.id),
            player_name: strings.lend(&found.player.name),
            run: strings.lend(&found.run),
            level: level(found.level),
        });
        Ok(())
    })
}
