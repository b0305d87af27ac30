// The official TypeScript SDK's remote clients: `remote_sdk.mjs MODULES 1|2 http|ws URL [SESSION]`.
// It starts a turn, or loads a session, and prints what comes until the turn has ended.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [modules, version, transport, url, saved] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const sdk = (path) => import(pathToFileURL(require.resolve(`@agentclientprotocol/sdk${path}`)));
const report = (fields) => console.log(JSON.stringify(fields));

const isV2 = version === "2";
const acp = await sdk(isV2 ? "/experimental/v2" : "");
const remote = await sdk(`/experimental/${transport}-client`);
const headers = { Authorization: `Bearer ${process.env.NOD_SERVE_TOKEN}` };
const stream =
  transport === "http"
    ? remote.createHttpStream(url, { headers })
    : remote.createWebSocketStream(url.replace("http", "ws"), { headers, WebSocket: require("ws") });

let ended = Promise.withResolvers();

function onUpdate({ params: { update } }) {
  if (update.sessionUpdate === "agent_message_chunk") report({ text: update.content.text });
  if (update.sessionUpdate === "agent_message") {
    for (const { text } of update.content ?? []) report({ text });
  }
  const stopReason = update.stopReason ?? update._meta?.["nod/stopReason"];
  if (stopReason) {
    report({ stopReason });
    ended.resolve();
  }
}

async function onPermission({ params }) {
  const [command] = JSON.stringify(params).match(/touch \w+/);
  report({ asked: command });
  if (command.includes("hold") && !saved) await new Promise(() => {});
  return { outcome: { outcome: "selected", optionId: params.options[0].optionId } };
}

await acp
  .client({ name: "remote" })
  .onNotification("session/update", onUpdate)
  .onRequest("session/request_permission", onPermission)
  .connectWith(stream, async (agent) => {
    const info = isV2 ? { info: { name: "remote", version: "1" } } : {};
    await agent.request("initialize", { protocolVersion: Number(version), ...info });
    const setup = { cwd: process.cwd(), mcpServers: [] };
    const sessionId = saved ?? (await agent.request("session/new", setup)).sessionId;
    if (saved) {
      const replay = isV2 ? { replayFrom: { type: "start" } } : {};
      await agent.request(isV2 ? "session/resume" : "session/load", { sessionId, ...setup, ...replay });
      await ended.promise;
      ended = Promise.withResolvers();
    } else {
      report({ session: sessionId });
    }
    const prompt = [{ type: "text", text: "go" }];
    const { stopReason } = await agent.request("session/prompt", { sessionId, prompt });
    if (isV2) await ended.promise;
    else report({ stopReason });
  });
