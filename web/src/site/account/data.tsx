import { saveFile } from "../components/download.tsx";
import { client } from "../server.ts";
import { type Fields, Form, ProofField, proofIn, Section } from "./form.tsx";
import type { SectionProps } from "./ways-in.tsx";

export function Export() {
  const download = async () => void saveFile("reprise-export.json", await client.account.export());
  return (
    <Section title="Your data">
      <p>One JSON file with what the server holds of you, down to the inputs of every run.</p>
      <Form action="Download" submit={download} />
    </Section>
  );
}

export function Delete({ account, changed }: SectionProps) {
  const erase = async (fields: Fields) => {
    await client.account.delete(proofIn(fields));
    return void changed();
  };
  return (
    <Section title="Delete">
      <p>Removes you and all your runs from the server and its boards. It cannot be undone.</p>
      <Form action="Delete me" look="danger" submit={erase}>
        <ProofField account={account} />
        <label class="tick">
          <input type="checkbox" required />
          <span>
            Delete <bdi>{account.name}</bdi> for good
          </span>
        </label>
      </Form>
    </Section>
  );
}
