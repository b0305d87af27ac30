"""Advice for the user on errors that no retry will fix."""

import re

_ANOTHER_MODEL = "choose another model (--model or NOD_MODEL)"
_CREDIT = f"Add credit or raise the limit at the provider, or {_ANOTHER_MODEL}."

# Local servers answer several of these with a 500, which would otherwise be tried again.
_BY_MESSAGE = {
    r"--jinja": "Start llama-server with --jinja, which tools need.",
    r"enable-auto-tool-choice": "Start vLLM with --enable-auto-tool-choice and the "
    "--tool-call-parser for this model.",
    r"not support (tools|function call)|support tool use|tool.? (use|calling).? is not supported": (
        f"nod works through tools, so {_ANOTHER_MODEL} that can call them. For Ollama, "
        "`ollama show MODEL` lists `tools` among the capabilities of such a model."
    ),
    r"try pulling|model ['\"].*['\"] not found": "If the server is Ollama, fetch the model with "
    "`ollama pull MODEL`; `ollama list` shows those that it has. Or else check the model "
    "(--model or NOD_MODEL).",
    r"no models loaded": "Load a model in LM Studio, as with `lms load MODEL`.",
    r"requires more system memory": "Free some memory, lower the server's context length, or "
    "choose a smaller model.",
    r"parse grammar": "The server cannot turn the tools' schemas into a grammar. Update it, or "
    "switch off the tools that you added.",
    r"must alternate|jinja exception|rendering prompt with jinja": "The model's chat template "
    f"refuses this conversation. Give the server another template, or {_ANOTHER_MODEL}.",
    r"must be verified": f"Verify the organisation at the provider, or {_ANOTHER_MODEL}.",
    r"insufficient_quota|billing_hard_limit|credit balance is too low": _CREDIT,
}
_BY_STATUS = {
    402: _CREDIT,
    403: f"Check what the key may use at the provider, or {_ANOTHER_MODEL}.",
    404: "Check the base URL, and the model (--model or NOD_MODEL).",
}


def advice_for_message(message: str) -> str | None:
    found = (pattern for pattern in _BY_MESSAGE if re.search(pattern, message, re.IGNORECASE))
    return _BY_MESSAGE.get(next(found, ""))


def advice_for_status(status: int) -> str:
    usual = f"Check the model's `options` in the settings, prompt again, or {_ANOTHER_MODEL}."
    return _BY_STATUS.get(404 if status < 400 else status, usual)
