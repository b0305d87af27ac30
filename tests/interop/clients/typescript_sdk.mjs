// A client on the official TypeScript SDK: `typescript_sdk.mjs NODE_MODULES VERSION AGENT...`.
// It acts on the kit's cues, and checks nothing that it can leave to the SDK.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const [modules, version, program, ...args] = process.argv.slice(2);
const entry = `@agentclientprotocol/sdk${version === "2" ? "/experimental/v2" : ""}`;
const acp = await import(pathToFileURL(createRequire(`${modules}/`).resolve(entry)));

const info = { name: "typescript-sdk", version };
const capabilities = { elicitation: { form: {}, url: {} } };
const cue = (message) => message._meta?.["nod/cue"];
const stop = new AbortController();

/** Whether the user left the request open until it was withdrawn, or its turn was stopped. */
async function wasLeftOpen({ params, signal }) {
  if (cue(params) !== "leave-open") return false;
  const ended = version === "2" ? signal : AbortSignal.any([signal, stop.signal]);
  if (!ended.aborted) await once(ended, "abort");
  return true;
}

async function requestPermission(request) {
  if (await wasLeftOpen(request)) return { outcome: { outcome: "cancelled" } };
  const { options } = request.params;
  const kind = cue(request.params) === "reject" ? "reject_once" : "allow_once";
  const { optionId } = options.find((option) => option.kind === kind) ?? options[0];
  return { outcome: { outcome: "selected", optionId } };
}

async function elicit(request) {
  if (await wasLeftOpen(request)) return { action: "cancel" };
  if (cue(request.params) !== "accept") return { action: "decline" };
  const fields = Object.entries(request.params.requestedSchema.properties);
  const content = Object.fromEntries(fields.map(([name, field]) => [name, field.default]));
  return { action: "accept", content };
}

async function speakV1(agent) {
  const hello = { protocolVersion: 1, clientInfo: info, clientCapabilities: capabilities };
  await agent.request("initialize", hello);
  const session = await agent.buildSession(process.cwd()).start();
  session.prompt("hi");
  for (let next; (next = await session.nextUpdate()).kind !== "stop"; ) {
    if (cue(next.update) !== "stop") continue;
    await agent.notify("session/cancel", { sessionId: session.sessionId });
    stop.abort();
  }
}

async function speakV2(agent) {
  await agent.request("initialize", { protocolVersion: 2, info, capabilities });
  const session = await agent.buildSession(process.cwd()).start();
  const { sessionId } = session;
  const seen = [];
  await session.prompt("hi", { idempotencyKey: randomUUID() });
  for (let next; (next = await session.nextUpdate()).kind !== "stop"; ) {
    seen.push(next.update);
    const instruction = cue(next.update);
    if (instruction === "stop") await agent.notify("session/cancel", { sessionId });
    if (instruction === "steer") await session.prompt("quickly", { idempotencyKey: randomUUID() });
    if (instruction !== "cancel-items") continue;
    for (const id of new Set(seen.map((update) => update.toolCallId))) {
      if (session.canCancelToolCall(id)) await session.cancelToolCall(id);
    }
    for (const id of new Set(seen.map((update) => update.terminalId))) {
      if (session.canCancelTerminal(id)) await session.cancelTerminal(id);
    }
  }
  const replayFrom = { type: "start" };
  await agent.request("session/resume", { sessionId, cwd: process.cwd(), replayFrom });
  await agent.request("session/close", { sessionId });
}

const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
try {
  await acp
    .client({ name: info.name })
    .onRequest("session/request_permission", requestPermission)
    .onRequest("elicitation/create", elicit)
    .connectWith(
      acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)),
      version === "2" ? speakV2 : speakV1,
    );
} finally {
  child.stdin.end();
}
