// An agent on the official TypeScript SDK's v2 side. It accepts a prompt, asks, and patches its reply.
import { createRequire } from "node:module";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const installed = createRequire(`${process.argv[2]}/`).resolve("@agentclientprotocol/sdk/experimental/v2");
const acp = await import(pathToFileURL(installed));

const text = (text) => ({ type: "text", text });
let prompts = 0;
let cancelling;

async function work(client, sessionId, messageId, content) {
  const update = (sessionUpdate, fields) =>
    client.notify("session/update", { sessionId, update: { sessionUpdate, ...fields } });
  const { signal } = (cancelling = new AbortController());
  await update("user_message", { messageId, content });
  await update("state_update", { state: "requires_action" });
  const question = {
    sessionId,
    title: "Shout?",
    subject: { type: "tool_call", toolCall: { toolCallId: messageId, title: null } },
    options: [{ optionId: "yes", name: "Yes", kind: "allow_once" }],
  };
  const { outcome } = await client.request("session/request_permission", question, { cancellationSignal: signal });
  const reply = { messageId: `${messageId}-reply` };
  await update("agent_message_chunk", { ...reply, content: text("a draft") });
  await update("agent_message", { ...reply, content: [text(outcome.outcome)] });
  await update("agent_message_chunk", { ...reply, content: text("!") });
  await update("_newer_kind", { pitch: 3 });
  await update("state_update", { state: "idle", stopReason: signal.aborted ? "cancelled" : "end_turn" });
}

acp
  .agent({ name: "shouter" })
  .onRequest("initialize", () => ({
    protocolVersion: 2,
    info: { name: "shouter", version: "1" },
    capabilities: { session: {} },
  }))
  .onRequest("session/new", () => ({ sessionId: "ts" }))
  .onRequest("session/prompt", ({ params, client }) => {
    const messageId = `m${++prompts}`;
    void work(client, params.sessionId, messageId, params.prompt);
    return { messageId };
  })
  .onNotification("session/cancel", () => cancelling.abort())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
