// A throwaway PostgreSQL server on a free loopback port, for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of the server's programs, if they are installed. Debian keeps them off the PATH. */
export function postgresPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const folders = [...versions.map((version) => join(DEBIAN, version, "bin")), ...process.env.PATH.split(delimiter)];
  return folders.find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** `files` go into the data folder, such as a `pg_hba.conf` or a certificate. */
export async function startPostgres({ settings = {}, files = {} } = {}) {
  const [programs, port] = [postgresPrograms(), await freePort()];
  if (!programs) throw new Error("PostgreSQL's server is not installed.");
  const data = mkdtempSync(join(tmpdir(), "turnkeep-postgres-"));
  // The server refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  const own = (path) => user && chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: data, env: { LC_ALL: "C" } };
  own(data);
  const init = ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"];
  execFileSync(join(programs, "initdb"), init, { ...options, stdio: "pipe" });
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(data, name), text, { mode: 0o600 });
    own(join(data, name));
  }

  let child;
  async function start() {
    const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
    const args = ["-D", data, ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
    child = spawn(join(programs, "postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    await new Promise((resolve, reject) => {
      child.on("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
      child.stderr.on("data", (text) => {
        log = (log + text).slice(-4000);
        if (log.includes("ready to accept connections")) resolve();
      });
    });
  }
  /** The server drops every connection and writes nothing more, as in a crash. */
  async function kill() {
    if (child.exitCode === null && child.signalCode === null && child.kill("SIGQUIT")) await once(child, "exit");
  }
  await start();
  const stop = () => kill().then(() => rmSync(data, { recursive: true, force: true }));
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, port, start, kill, stop };
}
