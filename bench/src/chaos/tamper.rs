//! Harm done on purpose, to show that the checks can see it.

use anyhow::Result;

use crate::database::Database;

/// In order: a ticket is lost, and a book gains one. A run is lost, and a player's runs are counted
/// for another. A message is lost, and one is copied. A batch is lost, and counts are doubled.
const DAMAGE: &str = "
    DELETE FROM tickets WHERE id = (SELECT min(id) FROM tickets WHERE book IS NOT NULL AND NOT spent);
    INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at, book)
        SELECT 'copy', player_id, version_id, seed, issued_at, expires_at, book FROM tickets
        WHERE book IS NOT NULL ORDER BY id DESC LIMIT 1;

    UPDATE tickets SET spent = FALSE WHERE id = (SELECT max(ticket_id) FROM runs);
    DELETE FROM runs WHERE ticket_id = (SELECT max(ticket_id) FROM runs);
    UPDATE entries SET player_id = (
            SELECT min(player_id) FROM tickets WHERE player_id NOT IN (SELECT player_id FROM entries))
        WHERE player_id = (SELECT min(player_id) FROM entries);

    DELETE FROM relay_mail WHERE id = (SELECT min(id) FROM relay_mail);
    INSERT INTO relay_mail (recipient, sender, sha256, arrived_at, expires_at, packet)
        SELECT recipient, sender, sender, arrived_at, expires_at, packet FROM relay_mail
        ORDER BY id LIMIT 1;

    DELETE FROM telemetry_rows WHERE series_id = (SELECT min(id) FROM telemetry_series)
        AND at = (SELECT max(at) FROM telemetry_rows);
    UPDATE telemetry_totals SET events = 2 * events
        WHERE series_id = (SELECT max(id) FROM telemetry_series);";

pub async fn damage(database: &Database) -> Result<()> {
    database.execute(DAMAGE).await
}
