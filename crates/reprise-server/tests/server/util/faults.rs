//! Triggers that make a database fail.

use super::Database;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// What the transaction wrote before is still there.
    Statement,
    /// The whole transaction is lost, as to a full disk or a lost connection.
    Transaction,
    /// Nothing goes wrong until the commit.
    Commit,
}

impl Database {
    /// Fails each insert into `table` for whose row `NEW` the `condition` holds, until healed.
    pub fn fail_inserts_where(&self, table: &str, condition: &str, fault: Fault) {
        let action = match fault {
            Fault::Statement => self.pick("SELECT RAISE(FAIL, 'no')", "RAISE 'no'"),
            Fault::Transaction => self.pick(
                "SELECT RAISE(ROLLBACK, 'no')",
                "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60)",
            ),
            Fault::Commit => {
                self.execute(
                    "CREATE TABLE IF NOT EXISTS orphans
                     (parent BIGINT REFERENCES players DEFERRABLE INITIALLY DEFERRED)",
                );
                "INSERT INTO orphans VALUES (-1)"
            }
        };
        self.after_inserts(table, condition, action);
    }

    pub fn after_inserts(&self, table: &str, condition: &str, action: &str) {
        let trigger = format!("CREATE TRIGGER fault AFTER INSERT ON {table} FOR EACH ROW");
        self.execute(self.pick(
            &format!("{trigger} WHEN {condition} BEGIN {action}; END"),
            &format!(
                "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql
                 AS $$ BEGIN {action}; RETURN NULL; END $$;
                 {trigger} WHEN ({condition}) EXECUTE FUNCTION fault()"
            ),
        ));
    }

    pub fn fail_inserts(&self, table: &str, fault: Fault) {
        self.fail_inserts_where(table, "TRUE", fault);
    }

    pub fn heal(&self) {
        self.execute(self.pick("DROP TRIGGER fault", "DROP FUNCTION fault CASCADE"));
    }
}
