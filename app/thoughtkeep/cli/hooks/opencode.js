// Written by `thoughtkeep connect`, and removed by `thoughtkeep disconnect`.
// OpenCode has plugins where other agents have hooks. This one sends the same events to the same command.
import { spawnSync } from "node:child_process";

const [program, ...parameters] = COMMAND;
const RECENT_OUTPUTS = 50;

export const Thoughtkeep = async ({ directory }) => {
  const sessions = new Map();
  const subagents = new Set();

  // It waits, since `opencode run` exits as soon as its session is idle.
  function send(session_id, hook_event_name, fields) {
    const input = JSON.stringify({ session_id, hook_event_name, cwd: directory, ...fields });
    try {
      const { stdout } = spawnSync(program, parameters, { input, encoding: "utf8", timeout: 10000 });
      return JSON.parse(stdout).hookSpecificOutput.additionalContext;
    } catch {
      return "";
    }
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      if (subagents.has(sessionID)) return;
      if (!sessions.has(sessionID)) sessions.set(sessionID, { told: [send(sessionID, "SessionStart")], outputs: [] });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      // `opencode run` puts its argument in quotes.
      const prompt = typed.map((part) => part.text.replace(/^"(.*)"\s*$/s, "$1")).join("\n\n");
      sessions.get(sessionID).told.push(send(sessionID, "UserPromptSubmit", { prompt }));
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const told = sessions.get(sessionID)?.told.filter(Boolean).join("\n");
      if (told) system.push(told);
    },
    "tool.execute.after": async ({ sessionID }, result) => {
      const session = sessions.get(sessionID);
      if (session) session.outputs = [...session.outputs, String(result?.output ?? "")].slice(-RECENT_OUTPUTS);
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).answer = text;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      const session = type === "session.idle" && sessions.get(properties.sessionID);
      if (!session) return;
      send(properties.sessionID, "Stop", { last_assistant_message: session.answer, tool_outputs: session.outputs });
      session.answer = "";
    },
  };
};
