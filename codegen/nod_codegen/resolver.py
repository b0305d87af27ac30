"""Finds what a `$ref` points to, through `referencing`, and loads the documents that it needs."""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from jsonschema_specifications import REGISTRY as METASCHEMAS
from referencing import Registry
from referencing.exceptions import InvalidAnchor, NoSuchAnchor, PointerToNowhere, Unresolvable

import nod_protocol
from nod_codegen.documents import Document, Place
from nod_codegen.drafts import Draft, named_draft
from nod_codegen.errors import SchemaError, suggestion
from nod_codegen.subschemas import DEFINITION_KEYWORDS, Json, Schema

Fetch = Callable[[str], bytes]
"""Downloads a URL, or raises `OSError`."""

RECORD_URI = "nod:record"

_BAD_NAME = "An `$id`, a `$schema` or an anchor in it is not valid. Give each as a string."
_NOTHING_THERE = (PointerToNowhere, NoSuchAnchor, InvalidAnchor, ValueError, TypeError)


@dataclass(frozen=True)
class Location:
    """Where a schema lies, and what holds there."""

    document: Document
    place: Place
    base_uri: str
    draft: Draft


class Resolver:
    def __init__(self, fetch: Fetch | None, *, is_self_contained: bool = False) -> None:
        """A schema that `is_self_contained` may refer only to itself and to a metaschema."""
        self._fetch = fetch
        self._is_self_contained = is_self_contained
        self._documents: dict[str, Document] = {}
        self._locations: dict[int, Location] = {}
        self._registries: dict[Document, Registry[Any]] = {}
        self._shared: Registry[Any] = Registry()
        self._dynamic_anchors: dict[tuple[Document, str], dict[str, Json]] = defaultdict(dict)

    def add(self, document: Document) -> None:
        """Add a file before the documents that are embedded in it."""
        self._documents[document.uri] = document
        self._index(
            document.contents, Location(document, document.place, document.uri, document.draft)
        )
        resource = document.draft.specification.create_resource(document.contents)
        own: Registry[Any] = Registry().with_resource(document.uri, resource)
        try:
            self._registries[document] = own.crawl() if isinstance(document.contents, dict) else own
        except (AttributeError, TypeError, ValueError):  # `referencing` expects a valid schema.
            unnamed: list[str | int] = []
            path, advice = document.draft.first_mistake(document.contents) or (unnamed, _BAD_NAME)
            raise SchemaError(document.place.at(*path), advice) from None
        if isinstance(document.contents, dict):
            self._shared = self._shared.combine(self._registries[document])

    def locate(self, schema: Json) -> Location:
        return self._locations[id(schema)]

    def dynamic_anchors(self, location: Location) -> dict[str, Json]:
        """Those of the schema resource around `location`. `$recursiveAnchor` has the name ""."""
        return self._dynamic_anchors.get((location.document, location.base_uri), {})

    def resolve(self, schema: Json, keyword: str) -> Schema:
        """The target of the reference `schema[keyword]`, without regard to dynamic scope."""
        location, reference = self.locate(schema), schema[keyword]
        document, place = location.document, location.place.at(keyword)
        if not isinstance(reference, str):
            raise SchemaError(place, 'A reference is a string, such as "#/$defs/Name".')
        # A schema's `$id` is often where it will be published, while its neighbours are on disk.
        bases = [
            location.base_uri,
            document.uri,
            *([document.parent.uri] if document.parent else []),
        ]
        uris = [_join(base, reference, place) for base in bases]
        for uri in uris:
            if (
                self._load_local(uri, document)
                and (found := self._lookup(uri, document)) is not None
            ):
                return found
        if not any(self._is_known(uri) for uri in uris):
            self._download(urldefrag(uris[0]).url, place)
            if (found := self._lookup(uris[0], document)) is not None:
                return found
        advice = self._advice(reference, document) or " Define it, or correct the reference."
        raise SchemaError(place, f"There is no schema at {reference}.{advice}")

    def _lookup(self, uri: str, referrer: Document) -> Schema | None:
        """Where two documents have the same `$id`, each means itself."""
        own = self._registries[referrer]
        registry = own if urldefrag(uri).url in own else self._shared
        try:
            found = registry.resolver().lookup(uri).contents
        except (Unresolvable, *_NOTHING_THERE):
            return None
        return found if isinstance(found, dict | bool) else None

    def _is_known(self, uri: str) -> bool:
        return urldefrag(uri).url in self._shared

    def _load_local(self, uri: str, referrer: Document) -> bool:
        """Whether the document is there, or could be loaded without the network."""
        url = urldefrag(uri).url
        if self._is_known(url):
            return True
        if (url == RECORD_URI and not self._is_self_contained) or url in METASCHEMAS:
            contents = (
                nod_protocol.schema("record") if url == RECORD_URI else METASCHEMAS.contents(url)
            )
            self.add(Document.parse(json.dumps(contents).encode(), url, url))
        elif url.startswith("file:") and referrer.uri.startswith("file:"):
            file = Path(url2pathname(urlsplit(url).path))
            if file.is_file():
                if file.resolve().as_uri() not in self._documents:
                    self.add(Document.read(Path(os.path.relpath(file))))
                same = self._shared.get(file.resolve().as_uri())
                self._shared = self._shared.with_resource(url, same) if same else self._shared
        return self._is_known(url)

    def _download(self, url: str, place: Place) -> None:
        if self._is_self_contained:
            advice = "Put that schema in `$defs`, since nothing is fetched."
            raise SchemaError(place, f"This refers outside the schema. {advice}")
        if not url.startswith(("http:", "https:")):
            name = posixpath.basename(unquote(url))
            files = {posixpath.basename(each.place.source) for each in self._documents.values()}
            advice = suggestion(name, files - {name}) or " Give its path from this file's folder."
            advice = " Write its path with /, on Windows too." if "\\" in name else advice
            raise SchemaError(place, f"There is no file {name}.{advice}")
        if self._fetch is None:
            advice = "Save it among the schemas, with that URL as its `$id`, or pass --fetch."
            raise SchemaError(place, f"{url} was not fetched. {advice}")
        try:
            self.add(Document.parse(self._fetch(url), url, url))
        except OSError as error:
            advice = "Correct the URL, or save the schema beside this file."
            raise SchemaError(place, f"{url} cannot be fetched: {error}. {advice}") from None

    def _advice(self, reference: str, referrer: Document) -> str:
        """Offers the definition of that name in another file, or else one with a similar name."""
        home = referrer.parent or referrer
        spelled: dict[str, str] = {}
        for document in (*self._documents.values(), home, referrer):
            file = os.path.relpath(document.place.source, Path(home.place.source).parent)
            prefix = "" if document in (home, referrer) else Path(file).as_posix()
            for keyword in DEFINITION_KEYWORDS if isinstance(document.contents, dict) else ():
                if isinstance(names := document.contents.get(keyword), dict):
                    spelled |= {name: f"{prefix}#/{keyword}/{name}" for name in names}
        wanted = reference.rpartition("/")[2]
        built_in = () if self._is_self_contained else nod_protocol.schema("record")["$defs"]
        if wanted not in spelled and wanted in built_in:
            spelled[wanted] = f"{RECORD_URI}#/$defs/{wanted}"
        if wanted in spelled:
            return f" Did you mean `{spelled[wanted]}`?"
        return suggestion(reference, spelled.values(), cutoff=0.85)

    def _index(self, node: Any, location: Location) -> None:
        """Every object is indexed, since a reference may point into a keyword that is unknown."""
        document, place, base, draft = vars(location).values()
        if isinstance(node, dict):
            draft = named_draft(node.get("$schema")) or draft
            if (own_id := draft.id_of(node)) is not None:
                base = urldefrag(_join(base, own_id, place.at(draft.id_keyword))).url
            self._locations[id(node)] = Location(document, place, base, draft)
            anchor = "" if node.get("$recursiveAnchor") is True else node.get("$dynamicAnchor")
            if isinstance(anchor, str):
                self._dynamic_anchors[document, base].setdefault(anchor, node)
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(child, dict | list):
                self._index(child, Location(document, place.at(step), base, draft))


def _join(base: str, reference: str, place: Place) -> str:
    """`urljoin` drops the base of a fragment when the scheme is one such as `urn`."""
    try:
        return base + reference if reference.startswith("#") else urljoin(base, reference)
    except ValueError as error:
        raise SchemaError(place, f"This is not a URI: {error}. Correct it.") from None
