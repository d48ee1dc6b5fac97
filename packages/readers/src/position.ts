/**
 * Where a running agent stands in a conversation, as ids of its log's records. Claude Code and pi write nothing about an
 * undo until the next prompt, so until then only the running agent knows of it.
 */
export interface Position {
  /** The last record that still counts. Empty if everything was taken back. */
  leaf: string;
  /** The last record that the agent had before the undo. Once the log has gone on from there, it tells the rest itself. */
  newest: string;
}

/** By the session's id. */
export type Positions = ReadonlyMap<string, Position>;
