/** What the highlighter knows of a language. No pattern may capture, or match an empty text. */
export interface Grammar {
  /** Other fence labels and file extensions. */
  aliases: string;
  comments: RegExp[];
  strings: RegExp[];
  /** Keys, tags and variables. */
  names?: RegExp;
  keywords?: string;
  ignoreCase?: boolean;
}

const BLOCK = /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
const SLASHES = [/\/\/.*/, BLOCK];
const HASH = [/(?<!\S)#.*/];
const DASHES = /--.*/;
const DOUBLE = /"[^"\\\n]*(?:\\.[^"\\\n]*){0,9999}"?/;
/** An apostrophe inside a word opens no string. */
const SINGLE = /(?<!\w\w)'[^'\\\n]*(?:\\.[^'\\\n]*){0,9999}'?/;
const CHARACTER = /'(?:[^'\\\n]|\\[^\n]{1,9}?)'/;
const BACKTICK = /`[^`\\]*(?:\\[\s\S][^`\\]*){0,9999}`?/;
const TRIPLE = /"""[\s\S]*?(?:"""|(?![\s\S]))|'''[\s\S]*?(?:'''|(?![\s\S]))/;
const QUOTES = [DOUBLE, SINGLE];

const FLOW = "if else for while do break continue return switch case default";
const OBJECTS = `${FLOW} class interface enum extends implements new this super try catch finally throw import public
  private protected static abstract void`;

export const GRAMMARS: Record<string, Grammar> = {
  typescript: {
    aliases: "ts tsx mts cts javascript js jsx mjs cjs",
    comments: SLASHES,
    strings: [...QUOTES, BACKTICK],
    keywords: `${OBJECTS} const let var function async await yield export from as of in typeof instanceof delete type
      readonly declare namespace keyof satisfies`,
  },
  python: {
    aliases: "py pyi python3",
    comments: HASH,
    strings: [TRIPLE, ...QUOTES],
    keywords: `if elif else for while break continue return def class lambda import from as with try except finally
      raise pass yield async await and or not in is del global nonlocal assert match case`,
  },
  shell: {
    aliases: "sh bash zsh fish console powershell ps1 makefile make",
    comments: HASH,
    strings: QUOTES,
    names: /\$\{?\w+\}?|(?<!\S)--?[A-Za-z][\w-]*/,
    keywords:
      "if then elif else fi for while until do done case esac in function return export local source sudo cd echo",
  },
  go: {
    aliases: "golang",
    comments: SLASHES,
    strings: [DOUBLE, CHARACTER, /`[^`]*`?/],
    keywords: `${FLOW} package import func var const type struct interface map chan go defer select range fallthrough`,
  },
  rust: {
    aliases: "rs",
    comments: SLASHES,
    strings: [DOUBLE, CHARACTER],
    keywords: `if else for while loop break continue return match fn let mut const static struct enum trait impl pub use
      mod crate self Self as in ref move async await dyn where unsafe type`,
  },
  c: {
    aliases: "h cpp c++ cc cxx hpp objc zig proto",
    comments: SLASHES,
    strings: [DOUBLE, CHARACTER],
    names: /^#\w+/,
    keywords: `${OBJECTS} int char long short float double bool unsigned const struct union typedef sizeof extern auto
      inline template typename namespace using virtual constexpr delete nullptr goto`,
  },
  java: {
    aliases: "kotlin kt kts scala csharp cs c# swift dart groovy gradle php",
    comments: SLASHES,
    strings: [TRIPLE, ...QUOTES],
    names: /[@$]\w+/,
    keywords: `${OBJECTS} package final throws int long double boolean bool var val let fun func function def override
      namespace using async await struct record object when guard in is foreach const`,
  },
  ruby: {
    aliases: "rb elixir ex exs perl pl r",
    comments: HASH,
    strings: QUOTES,
    keywords: `if elsif else unless case when while for in do end def defmodule class module begin rescue ensure return
      yield require use my sub function self and or not`,
  },
  lua: {
    aliases: "luau",
    comments: [DASHES],
    strings: QUOTES,
    keywords: "if then elseif else end for while repeat until do in function local return break and or not",
  },
  sql: {
    aliases: "sqlite mysql postgres postgresql psql",
    comments: [DASHES, BLOCK],
    strings: QUOTES,
    ignoreCase: true,
    keywords: `select from where and or not in is as on join left right inner outer group order by having limit offset
      insert into values update set delete create alter drop table index view primary key references unique default
      exists between like case when then else end union all distinct with begin commit rollback asc desc returning`,
  },
  json: { aliases: "jsonl jsonc json5 ipynb", comments: SLASHES, strings: [DOUBLE], names: /"[^"\\\n]{0,80}"(?=:)/ },
  yaml: { aliases: "yml", comments: HASH, strings: QUOTES, names: /(?<!\S)[\w.-]{1,80}(?=:(?:\s|$))/ },
  toml: {
    aliases: "ini cfg conf env dotenv properties tf hcl",
    comments: HASH,
    strings: [TRIPLE, ...QUOTES],
    names: /^\[[^\]\n]{1,80}\]+|(?<!\S)[\w.-]{1,80}(?= ?=)/,
  },
  css: { aliases: "scss less", comments: [BLOCK], strings: QUOTES, names: /@[\w-]+|(?<![\w-])[\w-]{1,40}(?=: )/ },
  html: {
    aliases: "htm xml svg vue svelte",
    comments: [/<!-{2}[\s\S]*?(?:-->|(?![\s\S]))/],
    strings: [/(?<==)"[^"]*"?/],
    names: /<\/?[A-Za-z][\w:.-]*>?/,
  },
  dockerfile: {
    aliases: "docker containerfile",
    comments: HASH,
    strings: QUOTES,
    keywords: "FROM AS RUN CMD COPY ADD ENV ARG WORKDIR USER EXPOSE VOLUME ENTRYPOINT LABEL HEALTHCHECK",
  },
};
