"""The known quirks of servers and models. To add one, add a row to `QUIRKS`.

A row sets fields of `Adaptations`, from the first request on (`model`) or after an error (`error`):

    Quirk({"omitted_fields": {"stream_options"}}, model=r"^acme/")
    Quirk({"extra_fields": {"safe_mode": False}}, "with `safe_mode`", error=r"safe_mode is missing")
"""

from collections.abc import Callable
from dataclasses import dataclass

from nod.providers.formats import WireFormat
from nod.providers.model import Request
from nod.providers.quirks.change import Change
from nod_protocol.record import ToolResult


@dataclass(frozen=True, kw_only=True)
class Quirk(Change):
    """A change, and when to make it."""

    model: str | None = None
    """A regular expression for `provider/model`."""
    error: str | None = None
    """A regular expression for the server's error, ignoring case. The request is sent again."""
    when: Callable[[Request, WireFormat], bool] = lambda request, wire: True
    """What must also be true of the refused request."""


def _has_calls(request: Request, wire: WireFormat) -> bool:
    return any(isinstance(each, ToolResult) for each in request.messages)


def _optional_field(path: str, error: str) -> Quirk:
    """A field that nod adds by itself, and can do without."""

    def is_sent(request: Request, wire: WireFormat) -> bool:
        return path.partition(".")[0] in wire.head(request) | wire.tail(request)

    return Quirk({"omitted_fields": {path}}, f"without `{path}`", error=error, when=is_sent)


STRICT_HISTORY = Quirk(
    {"strict_history": True},
    "with the history in a stricter order",
    model=r"(?i)(mis|mix|codes|devs|magis|minis|pix|vox)tral",
    error=r"unexpected role|message_order|tool.call.ids? (was|should be).*(length of|length) 9"
    r"|must alternate|expected (last )?role",
)

# An error applies the first row that matches it and still changes something.
QUIRKS = [
    Quirk({"uses_prompt_cache_key": True}, model=r"^(openai|openrouter)/"),
    # OpenRouter places Claude's cache breakpoints when it is asked to.
    Quirk({"asks_for_cache_breakpoints": True}, model=r"^openrouter/.*anthropic/"),
    Quirk({"named_results": True, "placeholder_signature": True}, model=r"^gemini/"),
    Quirk({"pdf_as_image": True}, model=r"^gemini/"),  # It has no `file` part.
    Quirk({"omits_empty_parameters": True}, model=r"gemini"),
    Quirk(
        {"schema_allows_calls": True},
        model=r"^anthropic/claude-|^(openrouter/)?openai/(gpt-|o)\d",
    ),
    Quirk({"json_mode_only": True}, model=r"^deepseek/"),
    STRICT_HISTORY,
    Quirk(
        {"calls_as_text": True},
        "with calls and results written as text",
        error=r"must alternate|only (user|system)[\w ,]* roles are supported",
        when=_has_calls,
    ),
    Quirk(
        {"calls_without_text": True},
        "without the text beside calls",
        error=r"content or tool_calls, but not both",
        when=_has_calls,
    ),
    Quirk(
        {"system_as_user": True},
        "with the system prompt as a user message",
        error=r"system role (is )?not supported|developer instruction is not enabled|must alternate"
        r"|only user and assistant roles",
    ),
    Quirk(
        {"reasoning": "always"},
        "with `reasoning_content` on every reply",
        model=r"^deepseek/|^[^/]*/deepseek-",
        error=r"reasoning_content.{0,40}(must be passed back|is missing)"
        r"|missing .?reasoning_content",
    ),
    Quirk(
        {"uses_max_completion_tokens": True},
        "with `max_completion_tokens`",
        model=r"^openai/",
        error=r"use .max_completion_tokens. instead",
    ),
    _optional_field("reasoning.summary", r"reasoning\.summary|reasoning summaries"),
    _optional_field("include", r"encrypted content is not supported"),
    _optional_field("stream_options", r"stream_options|include_usage"),
    _optional_field("prompt_cache_key", r"prompt_cache_key"),
    _optional_field("thinking.display", r"thinking\.(\w+\.)?display"),
    _optional_field(
        "thinking", r"adaptive thinking is not supported|not support thinking|tag 'adaptive'"
    ),
]
