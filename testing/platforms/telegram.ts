import { setTimeout as sleep } from "node:timers/promises";
import { KEYS } from "../secrets.js";
import { standIn } from "./stand-in.js";

const failure = (code, description, parameters = undefined) => [
  code,
  { ok: false, error_code: code, description, parameters },
];
const FAULTS = {
  429: failure(429, "Too Many Requests", { retry_after: 1 }),
  "429 for an hour": failure(429, "Too Many Requests", { retry_after: 3600 }),
  500: failure(500, "Internal Server Error"),
  refuse: failure(400, "Bad Request: no rights"),
  "too large": failure(413, "Request Entity Too Large"),
};

export async function telegram() {
  const token = KEYS["telegram-token"]();
  let [updates, serial] = [[], 0];
  /** The old id of each upgraded group, and its new one. */
  const upgraded = new Map();
  const state = await standIn(async ({ path, fields, file }, { posts, faults, textFaults, menu }) => {
    const [, given, method] = /^\/bot(.*)\/(\w+)$/.exec(path);
    const ok = (result) => [200, { ok: true, result }];
    if (given !== token) return failure(401, "Unauthorized");
    if (method === "getMe") return ok({ id: 1, is_bot: true, first_name: "Bot", username: "keeper_bot" });
    if (method === "setMyCommands") menu.push(...fields.commands.map(({ command }) => command));
    if (method === "getUpdates") {
      if (faults[0] === "conflict") return failure(409, "Conflict: terminated by other getUpdates request");
      updates = updates.filter(({ update_id }) => update_id >= (fields.offset ?? 0));
      for (let waited = 0; updates.length === 0 && fields.timeout && waited < 20; waited++) await sleep(10);
      return ok(updates);
    }
    const migrate_to_chat_id = upgraded.get(Number(fields.chat_id));
    if (migrate_to_chat_id)
      return failure(400, "Bad Request: group chat was upgraded to a supergroup chat", { migrate_to_chat_id });
    if (method !== "sendMessage" && method !== "sendDocument") return ok(true);
    const due = file ? faults : textFaults;
    if (due.length > 0) return FAULTS[due.shift()];
    const text = fields.text ?? fields.caption;
    if (text.length > (file ? 1024 : 4096)) return failure(400, "Bad Request: message is too long");
    posts.push({
      chat: String(Math.abs(fields.chat_id)),
      thread: fields.message_thread_id?.toString(),
      text,
      file,
      pings: /@\w{5}/.test(text),
    });
    return ok({ message_id: ++serial });
  });

  function send({ user, group, thread, text }) {
    const chat = group
      ? { id: -Number(group), type: "supergroup", is_forum: true }
      : { id: Number(user), type: "private" };
    const topic = thread && { message_thread_id: Number(thread), is_topic_message: true };
    const addressed = group ? text.replace(/^\/\w+/, "$&@keeper_bot") : text;
    updates.push({
      update_id: ++serial,
      message: {
        message_id: serial,
        date: 1,
        chat,
        from: { id: Number(user), is_bot: false },
        text: addressed,
        ...topic,
      },
    });
  }
  /** `notices` are the service messages that arrive: "to" in the old chat, and "from" in the new one. */
  function upgrade(group, supergroup, notices = ["from", "to"]) {
    const [old, id] = [-Number(group), -Number(supergroup)];
    upgraded.set(old, id);
    const fields = {
      from: { chat: { id, type: "supergroup" }, migrate_from_chat_id: old },
      to: { chat: { id: old, type: "group" }, migrate_to_chat_id: id },
    };
    const from = { id: 2, is_bot: true, username: "GroupAnonymousBot" };
    for (const notice of notices)
      updates.push({ update_id: ++serial, message: { message_id: serial, date: 1, from, ...fields[notice] } });
  }
  return {
    ...state,
    send,
    upgrade,
    env: { TURNKEEP_TELEGRAM_TOKEN: token, TURNKEEP_TELEGRAM_API_ROOT: state.url },
    hermesName: "TELEGRAM_BOT_TOKEN",
  };
}
