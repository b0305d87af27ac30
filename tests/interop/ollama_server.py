"""A real Ollama on loopback, serving one small model."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MODEL = "smollm2"
GREEDY = {"temperature": 0}
"""For every request, or replies differ from run to run. In a Modelfile it is not enough."""

# ChatML. Ollama refuses a request with tools unless the template mentions .Tools and .ToolCalls.
MODELFILE = '''FROM {weights}
PARAMETER stop "<|im_end|>"
PARAMETER num_predict 64
TEMPLATE """{template}"""
'''
TEMPLATE = """{{- if .Tools }}<|im_start|>system
Tools:{{ range .Tools }} {{ .Function.Name }}{{ end }}<|im_end|>
{{ end }}
{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""


@dataclass(frozen=True)
class Ollama:
    """Where the server listens, ending in `/v1`, and the model that it has."""

    base_url: str
    model: str


@contextmanager
def serve(program: Path, weights: Path) -> Iterator[Ollama]:
    """Start a server with a home of its own, and import the safetensors folder `weights`."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        host, port = placeholder.getsockname()
    with TemporaryDirectory() as home:
        env = os.environ | {"HOME": home, "OLLAMA_HOST": f"{host}:{port}", "OLLAMA_NO_CLOUD": "1"}
        modelfile = Path(home, "Modelfile")
        modelfile.write_text(MODELFILE.format(weights=weights, template=TEMPLATE))
        with subprocess.Popen([program, "serve"], env=env, stdin=subprocess.DEVNULL) as server:
            try:
                _wait_until_listening(server, (host, port))
                subprocess.run([program, "create", MODEL, "-f", modelfile], env=env, check=True)
                yield Ollama(f"http://{host}:{port}/v1", MODEL)
            finally:
                server.terminate()


def _wait_until_listening(server: subprocess.Popen, address: tuple[str, int]) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"ollama serve exited with status {server.returncode}")
