/** Lets through only the user's own browser, and only when it acts for one of our own pages. */
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { BASE } from "./addresses.js";
import { contentPolicy } from "./views/frame.js";
import { lockedPage } from "./views/problem.js";

export type Door = { Bindings: HttpBindings };

export const newSecret = (): string => randomBytes(24).toString("base64url");

const hashOf = (text: string): Buffer => createHash("sha256").update(text).digest();
const isSame = (given: string | undefined, secret: string): boolean =>
  timingSafeEqual(hashOf(given ?? ""), hashOf(secret));

/** The port may be any, since a tunnel can change it. A foreign name that resolves to this machine is refused. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::(\d+))?$/i;

export const withHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  const headers = {
    "Content-Security-Policy": await contentPolicy(),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    // With `no-referrer`, a browser would name no origin when it sends one of our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
  };
  for (const [name, value] of Object.entries(headers)) c.res.headers.set(name, value);
};

const isOpened = ({ req }: Context): boolean => req.header("sec-fetch-dest") === "document";

/** Another page may link to ours, and do nothing else. To a cookie, a page on another port is the same site. */
function isForeign(c: Context, host: string): boolean {
  const [origin, site = "none"] = [c.req.header("origin"), c.req.header("sec-fetch-site")];
  const reads = ["GET", "HEAD"].includes(c.req.method);
  if (origin === undefined ? !reads : origin !== `http://${host}`) return true;
  return !["same-origin", "none"].includes(site) && !(reads && isOpened(c));
}

export function guard(token: string): MiddlewareHandler<Door> {
  // The cookie is a secret of its own, so the token is sent only once.
  const pass = newSecret();
  return async (c, next) => {
    const host = c.req.header("host") ?? "";
    const [isLoopback, port = "80"] = LOOPBACK.exec(host) ?? [];
    if (!isLoopback) return c.text("turnkeep answers only to 127.0.0.1 and localhost.", 403);
    if (isForeign(c, host)) return c.text("turnkeep answers only to its own pages.", 403);
    const [url, cookie] = [new URL(c.req.url), `turnkeep-${port}`];
    const isInside = url.pathname.startsWith(BASE);
    const hasToken = isSame(c.req.query("token"), token);
    const isKnown = hasToken || isSame(getCookie(c, cookie), pass);
    if (hasToken) setCookie(c, cookie, pass, { path: BASE, httpOnly: true, sameSite: "Strict" });
    // Outside `BASE` a browser does not show its cookie, so it is sent there first.
    if (isInside ? isKnown && url.searchParams.has("token") : isKnown || isOpened(c)) {
      url.searchParams.delete("token");
      return c.redirect((isInside ? url.pathname : BASE) + url.search, 303);
    }
    return isKnown ? next() : c.html(await lockedPage(), 401);
  };
}
