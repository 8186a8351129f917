// Written by `thoughtkeep connect`, and removed by `thoughtkeep disconnect`.
// OpenCode has plugins where other agents have hooks. This one sends the same events to the same command.
import { spawnSync } from "node:child_process";
import { isMainThread } from "node:worker_threads";

const [program, ...parameters] = COMMAND;
const RECENT_OUTPUTS = 50;
// Only its terminal interface runs plugins in a worker: `run`, `serve` and `acp` do not.
const IN_TERMINAL = !isMainThread;

export const Thoughtkeep = async ({ directory, client }) => {
  const sessions = new Map();
  const subagents = new Set();

  // It waits, since `opencode run` exits as soon as its session is idle.
  function send(session_id, hook_event_name, fields) {
    const session = sessions.get(session_id);
    const shared = { cwd: directory, attended: IN_TERMINAL && !session?.interrupted };
    const input = JSON.stringify({ session_id, hook_event_name, ...shared, ...fields });
    const reply = spawnSync(program, parameters, { input, encoding: "utf8", timeout: 10000 }).stdout ?? "";
    try {
      return JSON.parse(reply).hookSpecificOutput?.additionalContext;
    } catch {
      return hook_event_name === "PreCompact" ? reply.trim() : "";
    }
  }

  async function stop(id, session) {
    const fields = { last_assistant_message: session.answer, stop_hook_active: Boolean(session.question) };
    session.answer = "";
    session.question = send(id, "Stop", { ...fields, tool_outputs: session.outputs });
    if (!session.question) return;
    // The same agent answers, so that one which may only plan does not become one that may edit.
    const body = { ...session.speaker, parts: [{ type: "text", text: session.question }] };
    try {
      await client.session.promptAsync({ path: { id }, body });
    } catch {
      session.question = undefined;
    }
  }

  return {
    "chat.message": async ({ sessionID, variant }, { message, parts }) => {
      if (subagents.has(sessionID)) return;
      if (!sessions.has(sessionID)) sessions.set(sessionID, { told: [send(sessionID, "SessionStart")], outputs: [] });
      const session = sessions.get(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      // `opencode run` puts its argument in quotes.
      const prompt = typed.map((part) => part.text.replace(/^"(.*)"\s*$/s, "$1")).join("\n\n");
      if (session.question && prompt === session.question) return;
      const speaker = { agent: message.agent, model: message.model, variant };
      Object.assign(session, { speaker, question: undefined, interrupted: false, compacting: false });
      session.told.push(send(sessionID, "UserPromptSubmit", { prompt }));
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const told = sessions.get(sessionID)?.told.filter(Boolean).join("\n");
      if (told) system.push(told);
    },
    "tool.execute.after": async ({ sessionID }, result) => {
      const session = sessions.get(sessionID);
      if (session) session.outputs = [...session.outputs, String(result?.output ?? "")].slice(-RECENT_OUTPUTS);
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      if (!sessions.has(sessionID)) return;
      sessions.get(sessionID).compacting = true;
      const request = send(sessionID, "PreCompact");
      if (request) context.push(request);
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const session = sessions.get(sessionID);
      if (session?.compacting) send(sessionID, "PostCompact", { compact_summary: text, tool_outputs: session.outputs });
      else if (session) session.answer = text;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      if (type === "session.compacted") session.compacting = false;
      // Whoever has stopped the agent does not want it to go on.
      if (type === "session.error") session.interrupted = true;
      if (type === "session.idle" && session.answer) await stop(properties.sessionID, session);
    },
  };
};
