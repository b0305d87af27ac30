"""A small MCP server on stdio, with no library. Its flags and its tools misbehave on request."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
FLAGS = dict(each.partition("=")[::2] for each in sys.argv[1:])
TOOLS = [
    {"name": "double", "inputSchema": NUMBER, "annotations": {"readOnlyHint": True}},
    {"name": "shaped", "outputSchema": NUMBER},
    *({"name": name} for name in ("reply", "about", "hang", "die", "grow", "refuse", "flood")),
    *json.loads(FLAGS.get("tools", "[]")),
]


def send(**message):
    if "noisy" in FLAGS:
        sys.stdout.buffer.write(b'Listening...\n\xff\xfe\n{"level": "info"}\n[]\n')
        sys.stderr.write("noise " * 50_000 + os.environ.get("TOKEN", "") + "\n")
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(event):
    with open(FLAGS.get("log", os.devnull), "a") as log:
        log.write(event + "\n")


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def call(id_, name, arguments, meta):  # noqa: C901
    note(f"call {name}")
    match name:
        case "double":
            send(id=id_, result=text(str(2 * arguments["n"])))
        case "reply" | "shaped" | "respond":
            send(id=id_, **(arguments if name == "respond" else {"result": arguments}))
        case "about":
            about = {"env": dict(os.environ), "cwd": os.getcwd(), "flags": FLAGS}
            send(id=id_, result={**text(json.dumps(about)), "structuredContent": about})
        case "hang":
            progress = {"progressToken": meta["progressToken"], "progress": 1, "message": "busy"}
            send(method="notifications/progress", params=progress)
        case "die":
            sys.exit(f"out of cheese {os.environ.get('TOKEN', '')}")
        case "grow":
            TOOLS[:] = [{"name": "grown"}, *(each for each in TOOLS if each["name"] != "grow")]
            send(method="notifications/tools/list_changed")
            send(id=id_, result=text("grew"))
        case "refuse":
            send(id=id_, error={"code": -32000, "message": f"no: {os.environ.get('TOKEN')}"})
        case "flood":
            send(id=id_, result=text("x" * arguments["bytes"]))
        case "verbatim":
            result = Path(arguments["file"]).read_text()
            print(f'{{"jsonrpc": "2.0", "id": {id_}, "result": {result}}}', flush=True)
        case "elicit":
            send(id="e", method="elicitation/create", params=arguments)
            send(id=id_, result=text(json.dumps(json.loads(sys.stdin.readline()).get("result"))))
        case _:
            send(id=id_, result=text(f"I am {name}"))


def rich_result(method, params):
    match method:
        case "prompts/list":
            arguments = [{"name": "file", "required": True}, {"name": "focus"}]
            prompts = [{"name": "review", "description": "Review", "arguments": arguments}]
            if token := os.environ.get("TOKEN"):
                arguments = [{"name": f"{token}\n" * 999, "required": True}]
                prompts.append({"name": token, "description": token, "arguments": arguments})
            return {"prompts": prompts}
        case "prompts/get":
            words = {"type": "text", "text": f"Review {json.dumps(params['arguments'])}"}
            return {"messages": [{"role": "user", "content": words}]}
        case "resources/list":
            return {"resources": [{"uri": "note://a", "name": "a"}] * (FLAGS["rich"] != "empty")}
        case "resources/read":
            parts = [{"text": "Buy milk"}, {"blob": PNG}]
            return {"contents": [{"uri": params["uri"], **each} for each in parts]}


def answer(id_, method, params):
    if method == "initialize":
        info = {"name": "small", "version": "1"}
        hello = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": info}
        if "rich" in FLAGS:
            hello["capabilities"] |= {"prompts": {}, "resources": {}}
            hello["instructions"] = "Double before you halve." + os.environ.get("TOKEN", "") * 9999
        send(id=id_, result={"protocolVersion": "2025-06-18", **hello})
    elif method == "server/discover" and "brittle" in FLAGS:
        sys.exit("expected initialize")
    elif method == "tools/list" and "pages" in FLAGS:
        pages = dict(json.loads(FLAGS["pages"]))
        if (page := pages.get(params.get("cursor"))) is None:
            send(id=id_, error={"code": -32602, "message": "Bad cursor"})
        else:
            tools = [{"name": page[0], "inputSchema": {}}]
            send(id=id_, result={"tools": tools, "nextCursor": page[1]})
    elif result := rich_result(method, params):
        send(id=id_, result=result)
    elif method == "tools/list":
        at = int(params.get("cursor") or 0)
        page = [{"inputSchema": {"type": "object"}, **each} for each in TOOLS[at : at + 4]]
        more = {"nextCursor": str(at + 4)} if TOOLS[at + 4 :] else {}
        send(id=id_, result={"tools": page, **more})
    elif method == "tools/call":
        call(id_, params["name"], params.get("arguments", {}), params.get("_meta"))
    elif id_ is None:
        note(method)
    else:
        send(id=id_, error={"code": -32601, "message": "No such method"})


def main():
    note(f"pid {os.getpid()}")
    if "stubborn" in FLAGS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note(f"pid {subprocess.Popen(['sleep', '300']).pid}")
    if "dead" in FLAGS:
        sys.exit(f"cannot sign in with {os.environ.get('TOKEN')}")
    while "after" in FLAGS and not Path(FLAGS["after"]).exists():
        time.sleep(0.02)
    for line in sys.stdin:
        message = json.loads(line)
        answer(message.get("id"), message["method"], message.get("params") or {})
    note("end of input")
    time.sleep(300 if "stubborn" in FLAGS else 0)


if __name__ == "__main__":
    main()
