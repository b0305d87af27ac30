# Generated from the JSON Schemas. Do not edit.
"""The models of `forms.json`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta


class NumberPropertySchema(AcpModel):
    """A field for any number."""

    type: Literal["number"] = "number"
    title: str | None = None
    description: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    default: float | None = None
    meta: Meta | None = None


class IntegerPropertySchema(AcpModel):
    """A field for a whole number."""

    type: Literal["integer"] = "integer"
    title: str | None = None
    description: str | None = None
    minimum: int | None = None
    maximum: int | None = None
    default: int | None = None
    meta: Meta | None = None


class BooleanPropertySchema(AcpModel):
    """A field for yes or no."""

    type: Literal["boolean"] = "boolean"
    title: str | None = None
    description: str | None = None
    default: bool | None = None
    meta: Meta | None = None


class OtherPropertySchema(AcpModel):
    """A field of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


StringFormat = TypeAliasType("StringFormat", str)
"""A well-known form that a text field must have."""


class EnumOption(AcpModel):
    """A choice with a label."""

    const: str
    """The value that the choice stands for."""
    title: str
    description: str | None = None
    meta: Meta | None = None


class StringMultiSelectItems(AcpModel):
    """Choices that need no labels."""

    type: Literal["string"] = "string"
    enum: Annotated[list[str], Field(min_length=1)]
    meta: Meta | None = None


class TitledMultiSelectItems(AcpModel):
    """Choices that each have a label."""

    model_config = ConfigDict(extra="allow")
    any_of: Annotated[list[EnumOption], Field(min_length=1)]
    meta: Meta | None = None


class OtherMultiSelectItems(AcpModel):
    """Choices of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class StringPropertySchema(AcpModel):
    """A field for text, or for one choice among several."""

    type: Literal["string"] = "string"
    title: str | None = None
    description: str | None = None
    min_length: Annotated[int | None, Field(ge=0)] = None
    max_length: Annotated[int | None, Field(ge=0)] = None
    format: StringFormat | None = None
    default: str | None = None
    enum: Annotated[list[str] | None, Field(min_length=1)] = None
    """The choices, when they need no labels."""
    one_of: Annotated[list[EnumOption] | None, Field(min_length=1)] = None
    """The choices, each with a label."""
    meta: Meta | None = None


MultiSelectItems = TypeAliasType(
    "MultiSelectItems", StringMultiSelectItems | OtherMultiSelectItems | TitledMultiSelectItems
)
"""The choices of a multiple-choice field."""


class MultiSelectPropertySchema(AcpModel):
    """A field for any number of choices."""

    type: Literal["array"] = "array"
    items: MultiSelectItems
    title: str | None = None
    description: str | None = None
    min_items: Annotated[int | None, Field(ge=0)] = None
    max_items: Annotated[int | None, Field(ge=0)] = None
    default: list[str] | None = None
    meta: Meta | None = None


ElicitationPropertySchema = TypeAliasType(
    "ElicitationPropertySchema",
    StringPropertySchema
    | NumberPropertySchema
    | IntegerPropertySchema
    | BooleanPropertySchema
    | MultiSelectPropertySchema
    | OtherPropertySchema,
)
"""One field of a form."""


class ElicitationSchema(AcpModel):
    """A form, as a flat object of simple fields."""

    type: Literal["object"] = "object"
    title: str | None = None
    properties: dict[str, ElicitationPropertySchema]
    """The fields, by name."""
    required: list[str] | None = None
    """The names of the fields that must be filled in."""
    description: str | None = None
    meta: Meta | None = None
