"""Patterns for the error messages that mean a request is too long."""

import re

TOO_MANY_TOKENS = re.compile(
    "|".join(
        [
            # OpenAI, and OpenRouter's `error_type`
            r"context.length.exceeded",
            # OpenAI's chat, OpenRouter, DeepSeek, Mistral, vLLM, Ollama and xAI
            r"maximum (context|prompt|model) length",
            # Anthropic, Bedrock and Ollama
            r"(prompt|input) (is )?too long",
            # OpenAI's Responses, Anthropic with `max_tokens`, llama.cpp and Ollama
            r"exceeds? (the )?(\w+'s )?(available |maximum )?context",
            r"context (size|window) (has been )?exceeded|context window exceeds",
            # Gemini
            r"input token count.{0,40}exceeds",
            # Groq
            r"reduce the length of the messages",
            # vLLM and LM Studio
            r"context length (is|of) only|(greater|longer) than the (model's )?context|>= n_ctx",
            r"reached context length of|exceeds? the max_model_len",
            # The servers behind routers
            r"maximum allowed input length|exceeded model token limit|range of input length",
            r"prompt token count of \d+ exceeds|prompt exceeds max length",
        ]
    ),
    re.IGNORECASE,
)
TOO_MANY_BYTES = re.compile(
    r"request_too_large|(payload size|decoded body) exceeds|entity too large", re.IGNORECASE
)
STATED_WINDOW = re.compile(
    r"(?:maximum (?:context|prompt|model|allowed input) length(?: is| of)?|tokens >|\+ \d+ >"
    r"|context (?:size|length|window)(?: of| is)?(?: only)?|tokens allowed|token limit:|n_ctx:?"
    r"|(?:configured|exceeds the) limit of|for model with|should be \[1,|max_model_len(?: of)?)"
    r" \(?(\d[\d,]{2,10})",
    re.IGNORECASE,
)
# OpenAI's 429 and Groq's 413. A request that only has to wait has "Used" between the two figures.
_TOKENS_A_MINUTE = re.compile(
    r"(?<!output )tokens per min.{0,20}Limit:? (\d{1,12}), Requested:? (\d{1,12})", re.IGNORECASE
)


def exceeded_rate_limit(message: str) -> int | None:
    """The tokens-per-minute limit, if the request alone exceeds it, so that no wait can help."""
    found = _TOKENS_A_MINUTE.search(message)
    return int(found[1]) if found and int(found[2]) > int(found[1]) else None
