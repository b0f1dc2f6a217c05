import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { sentence } from "../../site/format.ts";

interface Props {
  /** The button that opens it, and the one that confirms. */
  verb: string;
  question: ComponentChildren;
  look?: "primary" | "danger";
  /** One more thing to ask for. With `expected`, nothing else is taken. */
  field?: { label: string; initial?: string; expected?: string };
  perform(reason: string, typed: string): Promise<void>;
  /** What will happen. */
  children: ComponentChildren;
}

/** A button for a change, which first says what it will do and asks for a reason. */
export function Action(props: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={`button ${props.look ?? ""}`} onClick={() => setOpen(true)}>
        {props.verb}
      </button>
      {isOpen && <Confirmation {...props} closed={() => setOpen(false)} />}
    </>
  );
}

function Confirmation(props: Props & { closed(): void }) {
  const { verb, look, field } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const [typed, setTyped] = useState(field?.initial ?? "");
  const [reason, setReason] = useState("");
  const [isBusy, setBusy] = useState(false);
  const [trouble, setTrouble] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const isReady = !isBusy && typed === (field?.expected ?? typed);
  const close = () => dialog.current?.close();
  const submit = async (event: Event) => {
    event.preventDefault();
    if (!isReady) return;
    setBusy(true);
    await props.perform(reason, typed).then(close, (error) => setTrouble(sentence(error)));
    setBusy(false);
  };

  return (
    // The replay behind it would take Escape as its own key.
    <dialog
      ref={dialog}
      aria-label={verb}
      onClose={props.closed}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <form onSubmit={submit}>
        <h2>{props.question}</h2>
        <p>{props.children}</p>
        {field && <Field label={field.label} value={typed} set={setTyped} />}
        <Field label="Reason, for the log (optional)" value={reason} set={setReason} />
        {trouble && (
          <p class="trouble" role="alert">
            {trouble}
          </p>
        )}
        <div class="actions">
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class={`button ${look ?? "primary"}`} aria-disabled={!isReady}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

function Field({ label, value, set }: { label: string; value: string; set(value: string): void }) {
  return (
    <label>
      {label}
      <input
        type="text"
        autocomplete="off"
        value={value}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </label>
  );
}
