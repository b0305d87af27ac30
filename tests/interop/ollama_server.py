"""A real Ollama on loopback, serving the small model of `scripts/interop_model.py`."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MODEL = "granite-4.0-350m"
WINDOW = 16_384
MAX_REPLY_TOKENS = 512


@dataclass(frozen=True)
class Ollama:
    """Where the server listens, ending in `/v1`, and the model that it has."""

    base_url: str
    model: str


@contextmanager
def serve(program: Path, folder: Path) -> Iterator[Ollama]:
    """Start a server with a home of its own, and import the model in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        host, port = placeholder.getsockname()
    with TemporaryDirectory() as home, open(f"{home}/log", "w") as log:
        env = os.environ | {
            "HOME": home,
            "OLLAMA_HOST": f"{host}:{port}",
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_CONTEXT_LENGTH": str(WINDOW),
        }
        Path(home, "model.gguf").symlink_to(folder / "model.gguf")
        modelfile = Path(home, "Modelfile")
        modelfile.write_text(
            (folder / "Modelfile").read_text()
            # The OpenAI endpoint overrides a Modelfile's temperature. One candidate is as greedy.
            + "PARAMETER top_k 1\n"
            + f"PARAMETER num_predict {MAX_REPLY_TOKENS}\n"
            + f"PARAMETER num_thread {len(os.sched_getaffinity(0))}\n"
        )
        quiet = {"env": env, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        with subprocess.Popen([program, "serve"], **quiet) as server:
            try:
                wait_until_listening(server, (host, port))
                if subprocess.run([program, "create", MODEL, "-f", modelfile], **quiet).returncode:
                    raise RuntimeError(f"ollama create failed: {Path(log.name).read_text()}")
                yield Ollama(f"http://{host}:{port}/v1", MODEL)
            finally:
                server.terminate()


def wait_until_listening(server: subprocess.Popen, address: tuple[str, int]) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"{server.args[0]} exited with status {server.returncode}")
