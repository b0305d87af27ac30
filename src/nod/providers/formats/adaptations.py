"""Compatibility flags that change how a request is encoded. `nod.providers.quirks` sets them."""

from dataclasses import dataclass, field
from typing import Any, Literal

MAX_IMAGE_SIDE_PIXELS = 8000

AttachmentPlace = tuple[int, int, str]
"""The message's index in the request, the part's index in the message, and the part's data."""


@dataclass(frozen=True, kw_only=True)
class Adaptations:
    """The changes to a request that one server or model needs."""

    # The history
    strict_history: bool = False
    """Mistral's rules: no user message straight after a result, and call ids of nine characters."""
    calls_without_text: bool = False
    calls_as_text: bool = False
    """For a chat template that has no place for calls and results."""
    system_as_user: bool = False
    named_results: bool = False
    placeholder_signature: bool = False
    reasoning: Literal["as_received", "always", "never"] = "as_received"
    """When earlier reasoning is sent back as text."""
    omitted_signed_state: frozenset[str] = frozenset()
    """The JSON of each `Native` that is no longer sent back."""

    # The fields of the body
    omitted_fields: frozenset[str] = frozenset()
    """Each is `name` or `name.member`."""
    extra_fields: dict[str, Any] = field(default_factory=dict)
    """The user's `options` win over these."""
    refused_efforts: frozenset[str] = frozenset()
    uses_prompt_cache_key: bool = False
    asks_for_cache_breakpoints: bool = False
    uses_max_completion_tokens: bool = False
    max_output_tokens: int | None = None
    affordable_output_tokens: int | None = None
    """It lasts for one turn, since the user may buy credit."""

    # The tools
    max_tools: int | None = None
    all_tools_plain: bool = False
    plain_tools: frozenset[str] = frozenset()
    omitted_tools: frozenset[str] = frozenset()
    omits_empty_parameters: bool = False

    # The answer's schema
    schema_allows_calls: bool = False
    """Most servers force every reply into the schema, so the model could call no tool."""
    json_mode_only: bool = False
    refused_schemas: frozenset[bytes] = frozenset()
    """The JSON of each."""

    # Images and files
    vision: bool = True
    pdf_as_image: bool = False
    max_image_side: int = MAX_IMAGE_SIDE_PIXELS
    refused_attachments: frozenset[str] = frozenset()
    """The base64 data of each."""
    dropped_attachments: frozenset[AttachmentPlace] = frozenset()
    """The oldest attachments, left out to make the request fit."""
