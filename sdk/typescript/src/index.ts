export { Client } from "./routes.js";
export { type Options, ThoughtkeepError } from "./transport.js";
export type * as types from "./types.js";
