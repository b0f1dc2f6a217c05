import type { Control } from "@reprise/sdk";
import { DEVICES } from "../../protocol.ts";

const TITLES = { keyboard: "Keyboard", touch: "Touch", gamepad: "Gamepad" };

const SITE_CONTROLS: Control[] = [
  { keys: "Esc", action: "Pause" },
  { keys: "M", action: "Mute" },
];

/** A row for each device. The style sheet chooses between the keyboard's and the touch screen's. */
export function Controls({ controls }: { controls: Control[] }) {
  const all = [...controls, ...SITE_CONTROLS];
  return (
    <div class="controls">
      {DEVICES.map((name) => {
        const own = all.filter(({ device = "keyboard" }) => device === name);
        return own.length > 0 && <Device key={name} name={name} controls={own} />;
      })}
    </div>
  );
}

function Device({ name, controls }: { name: keyof typeof TITLES; controls: Control[] }) {
  return (
    <section class={name}>
      <h3>{TITLES[name]}</h3>
      <dl>
        {controls.map(({ keys, action }) => (
          <div key={keys + action}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{action}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
