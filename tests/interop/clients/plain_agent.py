"""An agent that shares no code with the kit, and shows the one situation that it is named.

    plain_agent.py SITUATION LOG

LOG gets each line that passes, as `client LINE` or `agent LINE`.
"""

import json
import sys


def main(situation, log):
    def send(**message):
        line = json.dumps({"jsonrpc": "2.0", **message})
        print("agent", line, file=log, flush=True)
        print(line, flush=True)

    def report(state, **fields):
        update = {"sessionUpdate": "state_update", "state": state, **fields}
        send(method="session/update", params={"sessionId": "s", "update": update})

    for line in sys.stdin:
        print("client", line.strip(), file=log, flush=True)
        call = json.loads(line)
        match call.get("method"), situation:
            case "initialize", _:
                version = 99 if situation == "wrong-version" else call["params"]["protocolVersion"]
                result = {"protocolVersion": version}
                if version == 2:
                    result["info"] = {"name": "plain", "version": "1"}
                    result["capabilities"] = {} if situation == "no-sessions" else {"session": {}}
                send(id=call["id"], result=result)
            case "session/new", _:
                send(id=call["id"], result={"sessionId": "s"})
            case "session/prompt", "unknown-mode":
                params = {"sessionId": "s", "mode": "_plain", "message": "?"}
                send(id="question", method="elicitation/create", params=params)
            case "session/prompt", "held-prompt":
                report("running")
                report("idle", stopReason="end_turn")
                send(id=call["id"], result={"messageId": "m"})
                report("running")
            case "session/resume", _:
                report("running")
                send(id=call["id"], result={})
            case _:
                return


if __name__ == "__main__":
    with open(sys.argv[2], "w") as file:
        main(sys.argv[1], file)
