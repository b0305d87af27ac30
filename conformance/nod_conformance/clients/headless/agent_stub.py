"""The process that the client starts as its agent. It is run by path: `agent_stub.py SOCKET`.

It passes its standard input and output to the kit over the Unix socket, and then waits for `log`
and `exit` commands. It imports only the standard library, so that it starts quickly.
"""

import os
import select
import signal
import socket
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is meant for the client.
    with socket.socket(socket.AF_UNIX) as kit:
        kit.connect(sys.argv[1])
        launch = "\0".join(["launch", os.environ.get("NOD_SIGN_IN", ""), *sys.argv[2:]])
        socket.send_fds(kit, [os.fsencode(launch)], [0, 1])
        for command in kit.makefile("rb"):
            verb, number = command.split()
            if verb == b"exit":
                os._exit(int(number))
            for _ in range(int(number) // 512):
                # It may not block: Node makes a pipe so, and its children inherit that.
                select.select([], [2], [])
                os.write(2, b"scripted log line ".ljust(511, b".") + b"\n")
            kit.sendall(b".")


if __name__ == "__main__":
    main()
