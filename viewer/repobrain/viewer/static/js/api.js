// Calls to the service's tools.

export class ToolError extends Error {
  /** @param {string} kind @param {string} cause @param {string} nextStep */
  constructor(kind, cause, nextStep = "") {
    super(cause);
    this.kind = kind;
    this.nextStep = nextStep;
  }
}

const closed = () =>
  new ToolError("Closed", "The viewer has stopped.", "Run `repobrain view` again.");

/** The open project, and the member that the canvas shows, where that is another. */
export const scope = { project: "", member: "" };
/** For a call about the open project, whatever the canvas shows. */
export const ofProject = () => ({ project: scope.project });

/**
 * @template {string} Tool
 * @param {Tool} tool
 * @param {object} [input]
 * @param {{onEvent?: (event: any) => void, passive?: boolean, project?: string}} [options]
 *   A passive call does not start the engine.
 * @returns {Promise<Tool extends keyof Api.Results ? Api.Results[Tool] : any>}
 *   The window itself answers the other tools.
 */
export async function call(tool, input = {}, options = {}) {
  const { onEvent, passive = false, project = scope.member || scope.project } = options;
  const body = JSON.stringify({ tool, arguments: input, project, passive });
  for await (const message of messages(body)) {
    if (message.event) onEvent?.(message.event);
    if (message.result) return message.result;
    if (message.error) {
      throw new ToolError(message.error.kind, message.error.cause, message.error.next_step);
    }
  }
  throw closed();
}

/** @param {string} body */
async function* messages(body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("call", { method: "POST", headers, body });
    if (!response.ok || !response.body) return;
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  } catch {
    throw closed();
  }
}
