import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { lost, problem, type Reply, scripted } from "./support/network.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A stream that says these, and then nothing. */
function stream(...chunks: string[]): Reply {
  return ({ signal }) => {
    const body = new ReadableStream({
      start(controller) {
        for (const chunk of chunks) controller.enqueue(new TextEncoder().encode(chunk));
        signal.addEventListener("abort", () => controller.error(signal.reason));
      },
    });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  };
}

test("following a board backs off, obeys Retry-After, and outlasts a silent stream", async () => {
  const busy = problem(503, "busy", { "retry-after": "10" });
  const changed = stream(":\n\nevent: cha", "nged\ndata: {}\n\nevent: other\ndata: {}\n\n");
  const { client, requests } = scripted([lost, lost, busy, changed]);
  const heard: unknown[] = [];
  const stop = client.follow("walker", "main", {
    level: "online",
    onChange: () => heard.push("change"),
    onLive: (live) => heard.push(live),
  });

  for (const [earlier, wait] of [1_000, 2_000, 10_000, 35_000 + 1_000].entries()) {
    await vi.advanceTimersByTimeAsync(wait - 1);
    expect(requests).toHaveLength(earlier + 1);
    await vi.advanceTimersByTimeAsync(1);
    expect(requests).toHaveLength(earlier + 2);
  }
  await vi.advanceTimersByTimeAsync(1);
  expect(heard).toEqual([true, "change", false, true, "change"]);
  expect(requests[0]?.line).toBe("GET /v1/games/walker/boards/main/live?level=online");

  stop();
  await vi.advanceTimersByTimeAsync(600_000);
  expect(requests).toHaveLength(5);
});

test("a Retry-After that no timer could hold is obeyed for an hour", async () => {
  const { client, requests } = scripted([problem(503, "busy", { "retry-after": "4000000" })]);
  const stop = client.follow("walker", "main", { onChange() {} });
  await vi.advanceTimersByTimeAsync(3_600_000 - 1);
  expect(requests).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(1);
  expect(requests).toHaveLength(2);
  stop();
});
