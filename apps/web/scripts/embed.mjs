import { embed } from "../../../scripts/embed.mjs";

embed(new URL("..", import.meta.url), "src/assets.ts", { SCRIPT: "browser/main.ts", STYLE: "browser/style.css" });
