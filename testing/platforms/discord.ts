import { KEYS } from "../secrets.js";
import { standIn } from "./stand-in.js";

const ME = { id: "900", username: "keeper", discriminator: "0", bot: true };
const FAULTS = {
  429: [429, { message: "You are being rate limited.", retry_after: 0.2, global: false }, { "retry-after": "1" }],
  "429 for an hour": [429, { message: "You are being rate limited.", retry_after: 3600 }, { "retry-after": "3600" }],
  500: [500, { message: "500: Internal Server Error", code: 0 }],
  refuse: [403, { message: "Missing Permissions", code: 50013 }],
  "too large": [413, { message: "Request entity too large", code: 40005 }],
};

/** With `closeCode`, the gateway refuses every login with that code. */
export async function discord({ closeCode = 0 } = {}) {
  const token = KEYS["discord-token"]();
  /** Channel id, or an interaction's token → where that is. */
  const places = new Map();
  /** The nonce of every attempt at a post, and the rate-limit headers that go with a success. */
  const [nonces, bucket] = [[], {}];
  let [dispatch, serial] = [() => {}, 1000];
  const state = await standIn(
    ({ path, fields, file, headers }, { url, posts, faults, textFaults, menu }) => {
      const route = path.replace("/api/v10", "");
      const [, hook] = /^\/(?:webhooks\/900|interactions\/\d+)\/(\w+)/.exec(route) ?? [];
      if (!hook && headers.authorization !== `Bot ${token}`) return [401, { message: "401: Unauthorized", code: 0 }];
      const limit = { total: 1000, remaining: 1000, reset_after: 1, max_concurrency: 1 };
      if (route === "/gateway/bot")
        return [200, { url: url.replace("http", "ws"), shards: 1, session_start_limit: limit }];
      if (route === "/applications/900/commands") menu.push(...fields.map(({ name }) => name));
      const [, id, action] = /^\/channels\/(\d+)(?:\/(\w+))?$/.exec(route) ?? [];
      const place = places.get(hook ?? id);
      if (id && !action) return [200, { id, type: place.thread ? 11 : 0 }];
      if (route.endsWith("/callback")) place.isAccepted = true;
      if (action !== "messages" && !route.startsWith("/webhooks")) return [200, {}];
      if (hook && !place.isAccepted) return [404, { message: "Unknown Webhook", code: 10015 }];
      const { content, allowed_mentions, nonce } = file ? JSON.parse(fields.payload_json) : fields;
      nonces.push(nonce);
      const due = file ? faults : textFaults;
      if (due.length > 0) return FAULTS[due.shift()];
      if (content.length > 2000) return [400, { message: "Invalid Form Body", code: 50035 }];
      posts.push({
        chat: place.chat,
        thread: place.thread,
        text: content,
        file,
        pings: content.includes("@") && allowed_mentions?.parse.length !== 0,
      });
      return [200, { id: String(++serial) }, bucket];
    },
    (socket) => {
      let sequence = 0;
      dispatch = (t, d) => socket.send(JSON.stringify({ op: 0, s: ++sequence, t, d }));
      socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 45_000 } }));
      socket.on("message", (data) => {
        const { op } = JSON.parse(String(data));
        if (op === 1) socket.send(JSON.stringify({ op: 11 }));
        if (op === 2 && closeCode) socket.close(closeCode);
        else if (op === 2)
          dispatch("READY", { v: 10, user: ME, guilds: [], session_id: "one", application: { id: "900", flags: 0 } });
      });
    },
  );

  /** A command goes as a slash command would, and anything else as a message. */
  function send({ user, group, thread, text, uploadLimit }) {
    const [id, channel_id, author] = [
      String(++serial),
      thread ?? group ?? user,
      { id: user, username: `user${user}`, discriminator: "0" },
    ];
    const [, name, value] = /^\/(\w+) ?(.*)/s.exec(text) ?? [];
    places.set(name ? `key${id}` : channel_id, { chat: group ?? user, thread });
    const common = { id, channel_id, guild_id: group && "700" };
    if (!name)
      return dispatch("MESSAGE_CREATE", {
        ...common,
        type: 0,
        author,
        content: text,
        mentions: [],
        attachments: [],
        embeds: [],
      });
    const data = { id: "1", type: 1, name, options: value ? [{ type: 3, name: "args", value }] : [] };
    const channel = { id: channel_id, type: thread ? 11 : group ? 0 : 1 };
    dispatch("INTERACTION_CREATE", {
      ...common,
      type: 2,
      application_id: "900",
      token: `key${id}`,
      channel,
      data,
      user: author,
      attachment_size_limit: uploadLimit,
      entitlements: [],
      authorizing_integration_owners: {},
    });
  }
  return {
    ...state,
    send,
    nonces,
    bucket,
    env: { TURNKEEP_DISCORD_TOKEN: token, TURNKEEP_DISCORD_API_ROOT: `${state.url}/api` },
    hermesName: "DISCORD_BOT_TOKEN",
  };
}
