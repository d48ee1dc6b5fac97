import { expect, it } from "vitest";
import * as api from "../src/index.js";
import * as internal from "../src/internal.js";

it("keeps the public interface small, and every error class in it", () => {
  expect(Object.keys(api).length).toBeLessThanOrEqual(35);
  const errors = Object.keys(internal).filter((name) => internal[name].prototype instanceof api.TurnkeepError);
  expect(Object.keys(api)).toEqual(expect.arrayContaining(errors));
});
