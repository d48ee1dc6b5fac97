import { mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import "../../../testing/homes.js";
import { addressOf } from "../src/database/postgres-address.js";
import { historySettings } from "../src/index.js";

it("takes the place and the machine from a variable, else the settings, else the defaults", async () => {
  const own = join(process.env.HOME, ".turnkeep");
  expect(await historySettings({})).toEqual({ place: join(own, "history"), machine: hostname() });
  mkdirSync(own);
  writeFileSync(join(own, "config.yaml"), "\ufeffhistory: kept\r\nmachine: 007\r\n");
  expect(await historySettings({ TURNKEEP_HISTORY: " " })).toEqual({ place: join(own, "kept"), machine: "007" });
  expect(await historySettings({ TURNKEEP_HISTORY: "~/h", TURNKEEP_MACHINE: "m" })).toEqual({
    place: join(process.env.HOME, "h"),
    machine: "m",
  });
});

// Only the settings are looked at. Nothing connects to these hosts.
it.each([
  ["postgres://db.example/h", {}, [true]],
  ["postgres://127.example/h", {}, [true]],
  ["postgres://localhost/h?host=db.example", {}, [true]],
  ["postgres:///h", { PGHOST: "db.example" }, [true]],
  ["postgres://db.example/h?sslmode=require", { PGSSLMODE: "disable" }, [false]],
  ["postgres://db.example/h?sslmode=disable", {}, ["plain"]],
  ["postgres://[::1]/h", {}, [false, "plain"]],
  ["postgres://ada@/h?host=/run/postgresql", {}, ["plain"]],
])("verifies the server of %s with %j: %j", (url, env, expected) => {
  expect(addressOf(url, env).attempts.map(({ ssl }) => (ssl ? ssl.rejectUnauthorized : "plain"))).toEqual(expected);
});
