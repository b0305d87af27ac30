# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'WebFetchArguments': {'description': 'The arguments of `web_fetch`.', 'type': 'object', 'properties': {'url': {'type': 'string'}, 'offset': {'type': 'integer', 'minimum': 0, 'default': 0, 'description': 'To read on in a long page.'}}, 'required': ['url'], 'additionalProperties': False},
    'WebFetchResult': {'description': 'A page, or one part of a long one.', 'type': 'object', 'properties': {'url': {'type': 'string', 'description': 'Where the page was found, after redirects.'}, 'content': {'type': 'string'}, 'offset': {'type': 'integer', 'description': 'The character at which `content` starts.'}, 'length': {'type': 'integer', 'description': 'The characters in the whole page.'}, 'next_offset': {'type': 'integer', 'description': 'Absent when this is the last part.'}}, 'required': ['url', 'content', 'offset', 'length']},
    'WebSearchArguments': {'description': 'The arguments of `web_search`.', 'type': 'object', 'properties': {'query': {'type': 'string', 'minLength': 1, 'maxLength': 400}}, 'required': ['query'], 'additionalProperties': False},
    'WebSearchResult': {'description': 'What a search found.', 'type': 'object', 'properties': {'results': {'type': 'array', 'items': {'$ref': '#/$defs/WebHit'}, 'description': 'The best comes first.'}}, 'required': ['results']},
    'WebHit': {'description': 'One page that a search found.', 'type': 'object', 'properties': {'title': {'type': 'string'}, 'url': {'type': 'string'}, 'snippet': {'type': 'string'}}, 'required': ['title', 'url', 'snippet']},
}
