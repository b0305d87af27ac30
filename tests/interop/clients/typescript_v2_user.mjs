// A user's day on the official SDK's v2 client: `typescript_v2_user.mjs NODE_MODULES AGENT...`.
// It prints what the SDK gave it, as JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const [modules, program, ...args] = process.argv.slice(2);
const entry = createRequire(`${modules}/`).resolve("@agentclientprotocol/sdk/experimental/v2");
const acp = await import(pathToFileURL(entry));

const cwd = process.cwd();
const report = { stops: [], withdrawn: 0 };
let onQuestion;

/** Start the agent, and give the updates that came while `work` ran. */
async function withAgent(work) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
  const updates = [];
  await acp
    .client({ name: "user" })
    .onRequest("session/request_permission", async (request) => ({
      outcome: await onQuestion(request),
    }))
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .connectWith(stream, async (agent) => {
      const info = { name: "user", version: "1" };
      await agent.request("initialize", { protocolVersion: 2, info });
      await work(agent);
    });
  child.stdin.end();
  await once(child, "exit");
  return updates;
}

async function untilStop(session, onUpdate = () => {}) {
  let next;
  while ((next = await session.nextUpdate()).kind !== "stop") await onUpdate(next.update);
  report.stops.push(next.stopReason);
}

report.live = await withAgent(async (agent) => {
  const session = await agent.buildSession(cwd).start();
  const sessionId = (report.sessionId = session.sessionId);

  onQuestion = ({ params }) => ({ outcome: "selected", optionId: params.options[0].optionId });
  report.first = await session.prompt("Wait", { idempotencyKey: "first" });
  await untilStop(session, async ({ sessionUpdate, terminalId }) => {
    if (sessionUpdate !== "terminal_output_chunk" || report.second) return;
    report.second = await session.prompt("Stop waiting");
    await session.cancelTerminal(terminalId);
  });

  onQuestion = async ({ signal }) => {
    const withdrawn = once(signal, "abort");
    await agent.notify("session/cancel", { sessionId });
    await withdrawn;
    report.withdrawn += 1;
    return { outcome: "cancelled" };
  };
  await session.prompt("Touch");
  await untilStop(session);
  await agent.request("session/close", { sessionId });
});

report.replayed = await withAgent(async (agent) => {
  const { sessionId } = report;
  await agent.request("session/resume", { sessionId, cwd, replayFrom: { type: "start" } });
  const prompt = [{ type: "text", text: "Wait" }];
  report.retry = await agent.request("session/prompt", { sessionId, prompt, idempotencyKey: "first" });
});

console.log(JSON.stringify(report));
