import { expect, it } from "vitest";
import * as api from "../src/index.js";
import * as internal from "../src/internal.js";

it("keeps the public interface small, and every error class in it", () => {
  expect(Object.keys(api).length).toBeLessThanOrEqual(35);
  const errors = Object.values(internal).filter((value) => value.prototype instanceof api.TurnkeepError);
  expect(Object.values(api)).toEqual(expect.arrayContaining(errors));
});
