/** Which view answers which address. Only `POST forget` changes anything. */
import { UnknownSessionError } from "@turnkeep/core";
import { activityOf, orElse } from "@turnkeep/history";
import { Hono } from "hono";
import { BASE, OVERVIEW_PATH } from "./addresses.js";
import type { Env } from "./context.js";
import { conversationPage, goToHit, goToTurn, hitsInConversation } from "./views/conversation.js";
import { forgetConversation, forgetPage, forgottenPage } from "./views/forget.js";
import { listPage } from "./views/list.js";
import { problemPage, statusOf } from "./views/problem.js";
import { resumePage } from "./views/resume.js";
import { sharePage } from "./views/share.js";
import { sharedFile } from "./views/shared-file.js";

export const routes = new Hono<Env>()
  .get(OVERVIEW_PATH, async (c) => c.json(await orElse(c.env.history.read(activityOf), { cells: [], pulse: 0 })))
  .get(BASE, listPage)
  .get(`${BASE}show`, conversationPage)
  .get(`${BASE}hit`, goToHit)
  .get(`${BASE}turn`, goToTurn)
  .get(`${BASE}hits`, hitsInConversation)
  .get(`${BASE}share`, sharePage)
  // It changes nothing either, but the words to mask belong in no address.
  .post(`${BASE}file`, sharedFile)
  .get(`${BASE}resume`, resumePage)
  .get(`${BASE}forget`, forgetPage)
  .post(`${BASE}forget`, forgetConversation)
  .get(`${BASE}forgotten`, forgottenPage)
  .notFound(async (c) => c.html(await problemPage(new UnknownSessionError("There is no page at this address.")), 404))
  .onError(async (error, c) => c.html(await problemPage(error), statusOf(error)));
