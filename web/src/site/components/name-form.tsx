import { useState } from "preact/hooks";
import { sentence } from "../format.ts";
import { usePlayer } from "../hooks/player.tsx";
import { client } from "../server.ts";

export function NameForm() {
  const { player, setPlayer } = usePlayer();
  const [draft, setDraft] = useState("");
  const [message, setMessage] = useState("");
  if (!player) return null;

  const save = async (event: Event) => {
    event.preventDefault();
    try {
      setPlayer(await client.rename(draft));
      setMessage("Saved.");
    } catch (error) {
      setMessage(sentence(error));
    }
  };

  return (
    <form class="name-form" onSubmit={save}>
      <label for="player-name">Your name on the boards</label>
      <input
        id="player-name"
        type="text"
        required
        autocomplete="nickname"
        spellcheck={false}
        placeholder={player.name}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <button type="submit" class="button">
        Save
      </button>
      <p role="status">{message}</p>
    </form>
  );
}
