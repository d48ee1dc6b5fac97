// Runs a command with TURNKEEP_TEST_POSTGRES naming a server of its own: node testing/with-postgres.mjs npm test
import { spawn } from "node:child_process";
import { once } from "node:events";
import { startPostgres } from "./postgres-server.mjs";

const [command, ...args] = process.argv.slice(2);
const server = await startPostgres({ settings: { fsync: "off", max_connections: 200 } });
try {
  const child = spawn(command, args, { stdio: "inherit", env: { ...process.env, TURNKEEP_TEST_POSTGRES: server.url } });
  process.exitCode = (await once(child, "exit"))[0] ?? 1;
} finally {
  await server.stop();
}
