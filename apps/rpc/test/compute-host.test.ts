import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { query, tempDir } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { programPath } from "../../../testing/programs.js";
import { childOf, connect, found } from "../../../testing/rpc-client.js";
import manifest from "../package.json" with { type: "json" };
import { ComputeHost } from "../src/host/compute-host.js";

const model = await startModel();
const ISOLATED = { dashboard: { turn_isolation: true } };

describe.runIf(process.platform === "linux")("prompts that wait when the child is killed", () => {
  async function killWithTwoWaiting(home, earlierDeaths, beforeTheKill = () => {}) {
    const { call, events, server } = await connect(home);
    const { session_id } = await call("session.create");
    for (let death = 0; death < earlierDeaths; death++) await server.killHost();
    for (const text of ["stall", "second", "third"]) await call("prompt.submit", { session_id, text });
    await found(() => events("message.delta")[0]);
    beforeTheKill();
    await server.killHost();
    await found(() => events("message.complete")[2]);
    return {
      statuses: events("message.complete").map(({ payload }) => payload.status),
      errors: events("error").map(({ payload }) => payload.message),
      stored: query(home, "SELECT content FROM messages").map(({ content }) => content),
    };
  }

  it("are answered by the next child", async () => {
    expect(await killWithTwoWaiting(model.configure(ISOLATED), 0)).toEqual({
      statuses: ["error", "complete", "complete"],
      errors: [expect.stringMatching(/compute host stopped/)],
      stored: ["stall", "second", "Re: second", "third", "Re: third"],
    });
  });

  it("are stored if there is no next child, and the client is told so", async () => {
    const told = (prompt) => expect.stringContaining(`The prompt '${prompt}' is stored with no answer`);
    expect(await killWithTwoWaiting(model.configure(ISOLATED), 3)).toEqual({
      statuses: ["error", "error", "error"],
      errors: [expect.stringMatching(/compute host stopped/), told("second"), told("third")],
      stored: ["stall", "second", "third"],
    });
  });

  it("are reported as not stored if the server cannot store them either", async () => {
    const home = model.configure(ISOLATED);
    const told = (prompt) => expect.stringMatching(`The prompt '${prompt}' was not stored.*not valid YAML`);
    expect(await killWithTwoWaiting(home, 3, () => writeFileSync(join(home, "config.yaml"), "a: ["))).toMatchObject({
      errors: [expect.stringMatching(/compute host stopped/), told("second"), told("third")],
      stored: ["stall"],
    });
  });
});

describe.runIf(process.platform === "linux")("on a clock that the test moves", () => {
  /** The server's side runs in this process, and its child is the built program. */
  function hostHere() {
    const [home, script] = [tempDir(), process.argv[1]];
    process.argv[1] = programPath("rpc");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    const host = new ComputeHost(home, manifest.version);
    onTestFinished(async () => {
      await host.shutdown();
      vi.useRealTimers();
      process.argv[1] = script;
    });
    const spec = { sid: "s", profile: { name: "default", home, dir: home }, session_key: "k", options: {} };
    return () =>
      host.control(spec, "session.history", {}).then(
        () => "answered",
        ({ code, message }) => `${code} ${message}`,
      );
  }

  /** Freezes the child for that long. One that was killed meanwhile never answers. */
  function freeze(ms) {
    const pid = childOf(process.pid);
    process.kill(pid, "SIGSTOP");
    vi.advanceTimersByTime(ms);
    process.kill(pid, "SIGCONT");
  }

  it.each([
    { limit: 10_000, when: "at its start", isStarted: false },
    { limit: 60_000, when: "later", isStarted: true },
  ])("a child may be silent for less than $limit ms $when", async ({ limit, isStarted }) => {
    const outcomes = [];
    const call = hostHere();
    if (isStarted) await call();
    for (const silence of isStarted ? [limit - 1, limit - 1, limit] : [limit, limit - 1]) {
      const answer = call();
      freeze(silence);
      outcomes.push(await answer);
    }
    const killed = expect.stringMatching(/^5019 The compute host stopped/);
    expect(outcomes).toEqual(isStarted ? ["answered", "answered", killed] : [killed, "answered"]);
    expect(await call()).toBe("answered");
  });

  it("a child is restarted three times, and then not before five minutes have passed", async () => {
    const call = hostHere();
    for (let death = 1; death <= 4; death++) {
      const answer = call();
      process.kill(childOf(process.pid), "SIGKILL");
      expect(await answer).toMatch(/^5019 The compute host stopped/);
      if (death === 3) expect(await call()).toBe("answered");
    }
    vi.advanceTimersByTime(5 * 60_000 - 1);
    expect(await call()).toMatch(/^5019 The compute host keeps stopping/);
    vi.advanceTimersByTime(1);
    expect(await call()).toBe("answered");
  });
});
