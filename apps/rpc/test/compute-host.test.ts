import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { query, tempDir } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { programPath } from "../../../testing/programs.js";
import { childOf, connect, found } from "../../../testing/rpc-client.js";
import { hasLinux } from "../../../testing/system.mjs";
import manifest from "../package.json" with { type: "json" };
import { ComputeHost } from "../src/host/compute-host.js";

const model = await startModel();
const ISOLATED = { dashboard: { turn_isolation: true } };

describe.runIf(hasLinux())("prompts that wait when the child is killed", () => {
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

describe.runIf(hasLinux())("on a clock that the test moves", () => {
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

  /** No frame can arrive while the clock jumps, so the child is silent for that long. */
  function afterSilence(ms, call) {
    vi.advanceTimersByTime(ms);
    return call();
  }
  const KILLED = /^5019 The compute host stopped/;

  it("a child is killed after a minute of silence, counted from its last frame", async () => {
    const call = hostHere();
    await call();
    expect(await afterSilence(59_999, call)).toBe("answered");
    expect(await afterSilence(59_999, call)).toBe("answered");
    expect(await afterSilence(60_000, call)).toMatch(KILLED);
    expect(await call()).toBe("answered");
  });

  it("a new child has 10 s for its first frame", async () => {
    const call = hostHere();
    // This one starts it.
    void call();
    expect(await afterSilence(10_000, call)).toMatch(KILLED);
    expect(await afterSilence(9999, call)).toBe("answered");
  });

  it("a child is restarted three times, and then not before five minutes have passed", async () => {
    const call = hostHere();
    for (let death = 1; death <= 4; death++) {
      expect(await call()).toBe("answered");
      process.kill(childOf(process.pid), "SIGKILL");
      expect(await call()).toMatch(KILLED);
    }
    vi.advanceTimersByTime(5 * 60_000 - 1);
    expect(await call()).toMatch(/^5019 The compute host keeps stopping/);
    vi.advanceTimersByTime(1);
    expect(await call()).toBe("answered");
  });
});
