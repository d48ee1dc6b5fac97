// A loopback stand-in for an OpenAI-compatible endpoint. Words in a prompt make it misbehave.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll } from "vitest";
import { tempDir } from "./homes.js";

const PIECE = 2 ** 16;

export async function startModel() {
  const requests = [];
  const stalled = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const prompt = String(body.messages.at(-1).content);
    const isSummary = /^Summarise/.test(body.messages[0].content);
    const isFirst = !requests.some((earlier) => earlier.prompt === prompt);
    const asks = (word) => !isSummary && prompt.includes(word) && (isFirst || !prompt.includes("once"));
    const { headers } = request;
    requests.push({ ...body, prompt, headers, authorization: headers.authorization });
    if (asks("429") || asks("401")) {
      const error = { message: `refused ${request.headers.authorization}` };
      return response.writeHead(asks("429") ? 429 : 401, { "retry-after-ms": "5" }).end(JSON.stringify({ error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (chunk) => new Promise((resolve) => response.write(`data: ${JSON.stringify(chunk)}\n\n`, resolve));
    const say = (content) => send({ choices: [{ index: 0, delta: { content } }] });
    // A prompt may spell out the pieces of its answer.
    if (prompt.startsWith("deltas ")) {
      for (const delta of JSON.parse(prompt.slice("deltas ".length))) await send({ choices: [{ index: 0, delta }] });
      await send({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });
      return response.end("data: [DONE]\n\n");
    }
    await say(asks("early") ? "" : "Re: ");
    if (asks("drop")) return response.destroy();
    if (asks("fizzle")) return response.end(asks("politely") ? "data: [DONE]\n\n" : "");
    if (asks("stall")) await new Promise((resolve) => stalled.push(resolve));
    const answer = isSummary ? "summary" : prompt;
    for (let at = 0; at < answer.length; at += PIECE) await say(answer.slice(at, at + PIECE));
    await send({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });
    const prompt_tokens_details = { cached_tokens: asks("cached") ? 5 : 0 };
    await send({ choices: [], usage: { prompt_tokens: 7, completion_tokens: 3, prompt_tokens_details } });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;

  /** Gives a profile's folder a config.yaml that names this model. JSON is YAML. */
  function configure({ model = {}, ...config } = {}, home = tempDir()) {
    mkdirSync(home, { recursive: true });
    writeFileSync(
      join(home, "config.yaml"),
      JSON.stringify({ model: { default: "echo", base_url: url, ...model }, ...config }),
    );
    return home;
  }
  const release = () => {
    for (const resume of stalled.splice(0)) resume();
  };
  return { url, requests, configure, release };
}
