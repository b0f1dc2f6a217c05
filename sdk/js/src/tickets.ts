// The ticket book: a stock for each game version, for runs that start with no network.

import type { Client, Version } from "./api/client.ts";
import type { Ticket, TicketBook } from "./api/types.ts";
import { randomId } from "./random.ts";
import type { Reading, Writing } from "./storage/database.ts";
import type { Book, HeldTicket, Store, Tables } from "./storage/tables.ts";
import { DAY, HOUR, SECOND } from "./waiting.ts";

/** A ticket with less to live would hardly outlast its run. */
const LEAST_LIFE_MS = HOUR;
/** Tickets age from when their order was first made, so an old one is not repeated. */
const ORDER_LIFETIME_MS = DAY;

/** What this device can play of a game with no network. */
export interface Stock {
  /** The version that the tickets are for. */
  version: string;
  /** How many are left. */
  tickets: number;
}

/** Only the span of its life is taken from the server, so the two clocks need not agree. */
export function held(ticket: Ticket, askedAt: number): HeldTicket {
  const life = Date.parse(ticket.expires_at) - Date.parse(ticket.issued_at);
  return { ...ticket, lastsUntil: askedAt + life };
}

/** The versions of a game that have tickets, from the last renewed. */
export async function stocks(stored: Reading<Tables>, game: string): Promise<Stock[]> {
  const token = await currentToken(stored);
  return (await stored.entries("books"))
    .map(([, book]) => book)
    .filter((book) => book.game === game)
    .sort((a, b) => (b.renewal?.at ?? 0) - (a.renewal?.at ?? 0))
    .map((book) => ({ version: book.version, tickets: usable(book, token).length }))
    .filter(({ tickets }) => tickets > 0);
}

/** Takes the newest. It is gone from the book for every tab once the transaction commits. */
export async function take(stored: Writing<Tables>, of: Version): Promise<HeldTicket | undefined> {
  const book = await bookOf(stored, of);
  const [ticket] = usable(book, await currentToken(stored));
  if (ticket) put(stored, { ...book, tickets: book.tickets.filter((other) => other !== ticket) });
  return ticket;
}

/** Asks for more, if that is due. Tabs that do so together make the same order, and one stores it. */
export async function renew(store: Store, client: Client, version: Version): Promise<boolean> {
  const order = await store.write((stored) => placeOrder(stored, version));
  if (!order) return false;
  const answer = await client.ticketBook(version, order.id, order.held);
  await store.write(async (stored) => {
    const book = await bookOf(stored, version);
    if (book.order?.id !== order.id) return;
    put(stored, filled(book, answer, order.at, await currentToken(stored)));
    await dropSpentBooks(stored, version);
  });
  return true;
}

async function placeOrder(stored: Writing<Tables>, version: Version) {
  const [book, now] = [await bookOf(stored, version), Date.now()];
  const token = await currentToken(stored);
  const held = usable(book, token).length;
  if (book.order && isWithin(book.order.at, ORDER_LIFETIME_MS)) return { ...book.order, held };
  if (!isDue(book, held, token)) return undefined;
  const order = { id: randomId(), at: now };
  put(stored, { ...book, order });
  return { ...order, held };
}

function isDue({ renewal }: Book, held: number, token: string | undefined): boolean {
  if (!renewal || renewal.token !== token || !isWithin(renewal.at, renewal.afterMs)) return true;
  return !renewal.short && held <= renewal.size / 2;
}

/** False too if the clock has been set back past `start`. */
function isWithin(start: number, ms: number): boolean {
  const age = Date.now() - start;
  return age >= 0 && age < ms;
}

function filled(book: Book, answer: TicketBook, askedAt: number, token?: string): Book {
  const { size, renew_after_secs } = answer;
  const arrived = answer.tickets.map((ticket) => held(ticket, askedAt));
  const tickets = [...arrived, ...usable(book, token)].slice(0, size);
  const short = tickets.length < size;
  const renewal = { at: Date.now(), afterMs: renew_after_secs * SECOND, size, short, token };
  return { game: book.game, version: book.version, tickets, renewal };
}

/** Another version's book goes only when nothing in it can be played. */
async function dropSpentBooks(stored: Writing<Tables>, { name, version }: Version): Promise<void> {
  for (const [key, book] of await stored.entries("books")) {
    const isSpent = book.tickets.every((ticket) => !isAlive(ticket));
    if (book.game === name && book.version !== version && isSpent) stored.delete("books", key);
  }
}

/** A player whom the server has forgotten could play their tickets, and never be ranked. */
function usable({ tickets }: Book, token: string | undefined): HeldTicket[] {
  return tickets.filter((ticket) => ticket.token === token && isAlive(ticket));
}

function isAlive({ lastsUntil }: HeldTicket): boolean {
  return lastsUntil - Date.now() > LEAST_LIFE_MS;
}

async function currentToken(stored: Reading<Tables>): Promise<string | undefined> {
  return (await stored.get("player", "tokens"))?.[0];
}

async function bookOf(stored: Reading<Tables>, { name, version }: Version): Promise<Book> {
  return (await stored.get("books", `${name} ${version}`)) ?? { game: name, version, tickets: [] };
}

function put(stored: Writing<Tables>, book: Book): void {
  stored.put("books", `${book.game} ${book.version}`, book);
}
