import { expect, it } from "vitest";
import { ImageRemover } from "../src/attachments.js";

it.each(["data:image/avif;base64,", "iVBORw0KGgo", "/9j/", "\\/9j\\/", "R0lGOD", "UklGR"])(
  "leaves out an image that starts with %s",
  (start) => {
    expect(new ImageRemover().fromText(`see ${start}${"A".repeat(60)} here`)).toBe("see [Image left out] here");
  },
);
