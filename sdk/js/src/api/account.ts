import { randomId } from "../random.ts";
import { ignore } from "../waiting.ts";
import * as answers from "./answers.ts";
import { type Call, type Http, path } from "./http.ts";
import type { Identity } from "./identity.ts";
import type { AccountInfo, ListedToken, Player } from "./types.ts";

const ME = "/v1/players/me";

/** What a player who has a password must give to change how they sign in, or to be deleted. */
export type Proof =
  | {
      /** Their current password. */
      password: string;
    }
  | {
      /** Their recovery code, which this uses up. */
      recovery_code: string;
    };

/** One of the three ways to sign in. */
export type Login =
  | {
      /** The name that was chosen with the password. */
      login: string;
      /** As it was set with `setPassword`. */
      password: string;
    }
  | {
      /** Signing in uses it up, and gives the next. */
      recovery_code: string;
    }
  | {
      /** Signed by a studio that the server trusts. */
      jwt: string;
    };

/** A recovery code that was used is replaced. Show the next: it cannot be read again. */
export interface NextCode {
  /** `null` if no code was used. */
  recovery_code: string | null;
}

/**
 * How this device's player is reached from others. A call that changes something never falls back
 * on an earlier player of this device, as playing does.
 */
export class Account {
  readonly #http: Http;
  readonly #identity: Identity;
  /** While it stays the same, a recovery code whose answer was lost works again. */
  #retryKey: string | undefined;

  constructor(http: Http, identity: Identity) {
    this.#http = http;
    this.#identity = identity;
  }

  /** `undefined` if this device has no player. */
  info(): Promise<AccountInfo | undefined> {
    const call = { path: `${ME}/account` };
    return this.#identity.asKnownPlayer((token) =>
      this.#http.json({ ...call, token }, answers.account),
    );
  }

  /** Runs that wait, or are being played, still go to the player who began them. */
  async signIn(login: Login, label?: string): Promise<{ player: Player } & NextCode> {
    this.#retryKey ??= randomId();
    const way = "jwt" in login ? "studio" : "login" in login ? "password" : "recovery-code";
    const retry_key = way === "recovery-code" ? this.#retryKey : undefined;
    const body = { ...login, label, retry_key };
    const call = { method: "POST", path: `/v1/logins/${way}`, body } as const;
    const { token, recovery_code, ...player } = await this.#http.json(call, answers.signedIn);
    if (retry_key) this.#retryKey = undefined;

    const earlier = await this.#identity.tokens();
    await this.#identity.lead(token);
    await this.#preferEarlier(earlier, player, token).catch(ignore);
    return { player, recovery_code };
  }

  /** The device goes back to the player that it had before, if any. */
  async signOut(): Promise<void> {
    await this.#end(await this.#as({ method: "DELETE", path: `${ME}/tokens/current` }));
  }

  /** Changing a password signs every other device out. */
  async setPassword(login: string, password: string, proof?: Proof): Promise<NextCode> {
    const body = { ...proof, login, new_password: password };
    const call = await this.#asOwner({ method: "PUT", path: `${ME}/password`, body });
    return this.#http.json(call, answers.nextCode);
  }

  /** It ends the code before it. */
  async newRecoveryCode(proof?: Proof): Promise<string> {
    const body = { ...proof };
    const call = await this.#asOwner({ method: "POST", path: `${ME}/recovery-code`, body });
    return (await this.#http.json(call, answers.recoveryCode)).recovery_code;
  }

  /** Lets this player sign in with the studio's account that `jwt` is of. */
  async linkStudioLogin(jwt: string, proof?: Proof): Promise<NextCode> {
    const body = { ...proof, jwt };
    const call = await this.#asOwner({ method: "PUT", path: `${ME}/studio-login`, body });
    return this.#http.json(call, answers.nextCode);
  }

  /** The player's tokens: one for each device that is signed in. */
  async tokens(): Promise<ListedToken[]> {
    const call = await this.#as({ path: `${ME}/tokens` });
    return (await this.#http.json(call, answers.tokenList)).tokens;
  }

  /** Signs out the device whose token has this id. */
  async revoke(id: string): Promise<void> {
    await this.#http.done(await this.#as({ method: "DELETE", path: ME + path`/tokens/${id}` }));
  }

  /** Signs out every device but this one. */
  async revokeOthers(): Promise<void> {
    await this.#http.done(await this.#as({ method: "DELETE", path: `${ME}/tokens` }));
  }

  /** All that the server holds of the player, as a JSON file. */
  async export(): Promise<Blob> {
    const bytes = await this.#http.bytes(`${ME}/export`, await this.#identity.token());
    return new Blob([bytes], { type: "application/json" });
  }

  /** Deletes the player and their runs from the server, for good. */
  async delete(proof?: Proof): Promise<void> {
    await this.#end(await this.#as({ method: "DELETE", path: ME, body: { ...proof } }));
  }

  async #as(call: Call): Promise<Call> {
    return { ...call, token: await this.#identity.token() };
  }

  /** Makes a player if this device never had one. */
  async #asOwner(call: Call): Promise<Call> {
    const token = await this.#identity.token();
    return { ...call, token: token ?? (await this.#identity.asPlayer(async (made) => made)) };
  }

  async #end(call: Call): Promise<void> {
    await this.#http.done(call);
    await this.#identity.forget(call.token);
  }

  /** One token for each player keeps the stock of tickets, and makes signing out complete. */
  async #preferEarlier(earlier: string[], player: Player, fresh: string): Promise<void> {
    for (const token of earlier) {
      const holder = await this.#http.json({ path: ME, token }, answers.player).catch(ignore);
      if (holder?.id !== player.id) continue;
      await this.#identity.lead(token);
      return this.#end({ method: "DELETE", path: `${ME}/tokens/current`, token: fresh });
    }
  }
}
