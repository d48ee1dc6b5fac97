import { embed } from "../../../scripts/embed.mjs";

embed(new URL("..", import.meta.url), "src/html/assets.ts", {
  SCRIPT: "browser/main.ts",
  THEME: "browser/theme.ts",
  STYLE: "browser/style.css",
});
