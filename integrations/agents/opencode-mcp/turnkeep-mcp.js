// Gives opencode turnkeep's MCP server, with no change to its settings.

/** @type {Opencode.Plugin} */
export const TurnkeepMcp = async () => ({
  async config(config) {
    config.mcp = { turnkeep: { type: "local", command: ["{{node}}", "{{script}}", "mcp"] }, ...config.mcp };
  },
});
