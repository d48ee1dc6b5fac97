export { Redactor, type RedactorOptions } from "./redactor.js";
export { BadPatternError } from "./rules/own-rules.js";
