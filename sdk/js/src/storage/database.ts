/** The names of `Tables` are those of its tables, and their types those of the rows. */
export interface Reading<Tables> {
  get<Name extends keyof Tables>(table: Name, key: string): Promise<Tables[Name] | undefined>;
  keys(table: keyof Tables): Promise<string[]>;
  entries<Name extends keyof Tables>(table: Name): Promise<[string, Tables[Name]][]>;
}

export interface Writing<Tables> extends Reading<Tables> {
  put<Name extends keyof Tables>(table: Name, key: string, row: Tables[Name]): void;
  delete(table: keyof Tables, key: string): void;
}

/** Transactions, each of which is atomic among tabs. Their work may await only their own reads. */
export interface Database<Tables> {
  /** Gives what `work` makes of one state of the tables. */
  read<T>(work: (stored: Reading<Tables>) => T | Promise<T>): Promise<T>;
  /** Resolves once it is on disk. If it rejects, nothing was written. */
  write<T>(work: (stored: Writing<Tables>) => T | Promise<T>): Promise<T>;
  /** Later transactions fail. */
  close(): void;
}
