// RepoBrain's hooks for opencode. `repobrain setup` writes this file, and replaces any edits.
import { spawn } from "node:child_process";

const HOOK = ["repobrain", "hook", "opencode"];
const MOST_MILLISECONDS = 10_000;
const EDITING_TOOL = /edit|write|patch/;

/** What the hook has to add to the conversation; "" also when it fails. */
function run(payload) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: MOST_MILLISECONDS };
    const child = spawn(HOOK[0], HOOK.slice(1), options);
    let output = "";
    child.on("error", () => resolve("")).on("close", () => resolve(output));
    child.stdout.on("data", (chunk) => (output += chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

/** Handlers that never throw, which would fail opencode's message or tool call. */
function harmless(handlers) {
  const quiet = (handler) => (input, output) => handler(input, output).catch(() => {});
  return Object.fromEntries(Object.entries(handlers).map(([name, each]) => [name, quiet(each)]));
}

export const RepoBrain = async ({ client, directory }) => {
  const sessions = new Map();
  const state = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id);
  const hook = (event, session, fields) =>
    run({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
  const isSubagent = (id) =>
    client.session.get({ path: { id } }).then(({ data }) => Boolean(data?.parentID), () => true);

  return harmless({
    event: async ({ event }) => {
      if (event.type !== "session.compacted") return;
      state(event.properties.sessionID).opened = false;
      await hook("PreCompact", event.properties.sessionID);
    },

    // A command's text, like a subagent's task, is not something that the user said.
    "command.execute.before": async ({ sessionID }) => {
      state(sessionID).inCommand = true;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      state(sessionID).reply = text;
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const { opened, inCommand, reply } = state(sessionID);
      sessions.set(sessionID, { opened: true });
      if (await isSubagent(sessionID)) return;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      // `opencode run` puts its argument in quotation marks.
      const said = typed.map((part) => part.text.trim().replace(/^"(.*)"$/s, "$1"));
      const prompt = inCommand ? "" : said.join("\n\n");
      const added = [
        opened ? "" : await hook("SessionStart", sessionID, { source: "resume" }),
        await hook("UserPromptSubmit", sessionID, { prompt, last_assistant_message: reply }),
      ];
      const text = added.filter(Boolean).join("\n");
      if (text && parts.length) {
        const { id, messageID } = parts.at(-1);
        parts.push({ id: `${id}r`, sessionID, messageID, type: "text", text, synthetic: true });
      }
    },

    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (tool === "question") {
        for (const [at, answers] of (output.metadata?.answers ?? []).entries()) {
          const { question, options = [] } = args.questions[at];
          const listed = options.map((option, n) => `${n + 1}. ${option.label}`);
          await hook("UserPromptSubmit", sessionID, {
            source: "question",
            prompt: answers.join(", "),
            last_assistant_message: [question, ...listed].join("\n"),
          });
        }
      } else if (EDITING_TOOL.test(tool)) {
        const text = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
        if (text) output.output += `\n\n${text}`;
      }
    },
  });
};
