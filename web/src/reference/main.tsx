import { render } from "preact";
import { Reference } from "./reference.tsx";

try {
  const answer = await fetch("/openapi.json");
  if (!answer.ok) throw new Error(`the server answered ${answer.status}`);
  render(<Reference api={await answer.json()} />, document.body);
  // The browser looked for the link's target before there was one.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
} catch (error) {
  render(<p role="alert">The API's document did not load: {String(error)}</p>, document.body);
}
