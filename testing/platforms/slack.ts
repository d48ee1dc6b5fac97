import { alnum, KEYS } from "../secrets.js";
import { standIn } from "./stand-in.js";

const FAULTS = {
  429: [429, { ok: false, error: "ratelimited" }, { "retry-after": "1" }],
  "429 for an hour": [429, { ok: false, error: "ratelimited" }, { "retry-after": "3600" }],
  500: [500, { ok: false, error: "internal_error" }],
  refuse: [200, { ok: false, error: "file_uploads_disabled" }],
  "too large": [200, { ok: false, error: "file_upload_size_restricted" }],
};

export async function slack() {
  const [token, appToken] = [KEYS["slack-token"](), `xapp-1-${alnum(40)}`];
  const files = new Map();
  /** The channels that the bot is not in, each with the error that a post there gets. */
  const closed = new Map();
  /** For each command's response_url: its channel, its user, and how often it was used. */
  const responses = new Map();
  let [deliver, serial] = [() => {}, 0];
  const state = await standIn(
    ({ path, fields, file, headers }, { url, posts, faults, textFaults }) => {
      const ok = (more = {}) => [200, { ok: true, ...more }];
      const post = (channel, text, more = {}) => {
        const plain = text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
        posts.push({
          chat: channel.slice(1),
          thread: fields.thread_ts,
          text: plain,
          pings: /<[@!]/.test(text),
          ...more,
        });
        return ok({ files: [] });
      };
      if (path.startsWith("/upload/")) {
        files.get(path.slice(8)).bytes = file.bytes;
        return faults[0] === "drop" ? FAULTS[faults.shift()] : ok();
      }
      if (path.startsWith("/respond/")) {
        const response = responses.get(path);
        if (textFaults.length > 0) return FAULTS[textFaults.shift()];
        if (++response.uses > 5) return [404, { ok: false, error: "used_url" }];
        return post(response.channel, fields.text, fields.response_type !== "in_channel" && { onlyFor: response.user });
      }
      const method = path.slice("/api/".length);
      if (headers.authorization !== `Bearer ${method === "apps.connections.open" ? appToken : token}`)
        return [200, { ok: false, error: "invalid_auth" }];
      if (method === "auth.test") return ok({ user: "keeper", user_id: "UBOT", bot_id: "BBOT", team_id: "T1" });
      if (method === "apps.connections.open") return ok({ url: url.replace("http", "ws") });
      const error = closed.get(fields.channel ?? fields.channel_id);
      if (error) return [200, { ok: false, error }];
      if (method === "chat.postMessage")
        return textFaults.length > 0 ? FAULTS[textFaults.shift()] : post(fields.channel, fields.text);
      if (method === "files.completeUploadExternal")
        return post(fields.channel_id, fields.initial_comment, { file: files.get(JSON.parse(fields.files)[0].id) });
      if (faults.length > 0 && faults[0] !== "drop") return FAULTS[faults.shift()];
      files.set(`F${++serial}`, { name: fields.filename });
      return ok({ file_id: `F${serial}`, upload_url: `${url}/upload/F${serial}` });
    },
    (socket) => {
      deliver = (type, payload) => socket.send(JSON.stringify({ envelope_id: `e${++serial}`, type, payload }));
      socket.send(JSON.stringify({ type: "hello", num_connections: 1 }));
    },
  );

  /** Threads have no slash commands, so there a command is typed with an exclamation mark. */
  function send({ user, group, direct = user, thread, text }) {
    const channel = group ? `C${group}` : `D${direct}`;
    const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    const [, command, rest] = /^(\/\w+) ?(.*)/s.exec(escaped) ?? [];
    if (command && !thread) {
      const path = `/respond/${++serial}`;
      responses.set(path, { channel, user, uses: 0 });
      const sender = { team_id: "T1", channel_id: channel, user_id: user };
      return deliver("slash_commands", { ...sender, command, text: rest, response_url: state.url + path });
    }
    const event = {
      type: "message",
      channel,
      channel_type: group ? "channel" : "im",
      user,
      text: escaped.replace(/^\//, "!"),
      ts: `1.${++serial}`,
      thread_ts: thread,
    };
    // Slack repeats an event whose receipt came late.
    for (let times = 0; times < 2; times++) deliver("events_api", { type: "event_callback", team_id: "T1", event });
  }
  const env = {
    TURNKEEP_SLACK_TOKEN: token,
    TURNKEEP_SLACK_APP_TOKEN: appToken,
    TURNKEEP_SLACK_API_ROOT: `${state.url}/api`,
  };
  return { ...state, send, closed, env, hermesName: "SLACK_BOT_TOKEN" };
}
