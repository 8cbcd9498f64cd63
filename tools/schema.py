"""Makes a method a tool. Its signature and docstring are the only declaration of its arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar, cast, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from ..errors import UsageError, suggest

P = ParamSpec("P")
R = TypeVar("R")
Json = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    method: Callable[..., Any]

    @property
    def description(self) -> str:
        return " ".join(inspect.cleandoc(self.method.__doc__ or "").split())

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.method, include_extras=True)
        fields: Json = {}
        for name, parameter in list(inspect.signature(self.method).parameters.items())[1:]:
            if parameter.kind is parameter.VAR_KEYWORD:  # the filters, as Unpack of a TypedDict
                shared = get_type_hints(get_args(hints[name])[0], include_extras=True)
                fields |= {own: (hint, None) for own, hint in shared.items()}
            else:
                fields[name] = hints[name], ... if parameter.default is parameter.empty else parameter.default
        return create_model(self.method.__name__, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def input_schema(self) -> Json:
        schema = self._arguments.model_json_schema()
        return _compact(schema, schema.get("$defs", {}), keep_null=False)

    @cached_property
    def output_schema(self) -> Json:
        schema = TypeAdapter[Any](get_type_hints(self.method)["return"]).json_schema(mode="serialization")
        return _compact(schema, schema.get("$defs", {}), keep_null=True)

    def check(self, arguments: Mapping[str, Any]) -> Json:
        names = self._arguments.model_fields
        # Models often spell an argument that they leave out as null.
        given = {name: value for name, value in arguments.items() if value is not None or name not in names}
        try:
            return vars(self._arguments.model_validate(given))
        except ValidationError as error:
            problems = error.errors()
            problem = next((each for each in problems if each["type"] == "extra_forbidden"), problems[0])
            name = str(problem["loc"][0]) if problem["loc"] else "an argument"
            if problem["type"] == "extra_forbidden":
                raise UsageError(
                    f"{self.method.__name__} has no argument {name!r}; {suggest(name, [*names])}"
                ) from None
            if problem["type"] == "missing" and len(problem["loc"]) == 1:
                raise UsageError(f"{self.method.__name__} needs the argument `{name}`.") from None
            raise UsageError(f"`{name}` {_complaint(problem['msg'])}.") from None


TOOLS: dict[str, Tool] = {}


def tool(method: Callable[P, R]) -> Callable[P, R]:
    """Register the method, and check its arguments in the same way whoever calls it."""
    declared = TOOLS[method.__name__] = Tool(method)
    positional = list(inspect.signature(method).parameters)[1:]

    @wraps(method)
    def checked(*arguments: P.args, **named: P.kwargs) -> R:
        if len(arguments) > 2 or (len(arguments) == 2 and positional[0] in named):
            raise UsageError(
                f"{method.__name__} takes only `{positional[0]}` by position; name the other arguments."
            )
        given = dict(zip(positional, arguments[1:], strict=False)) | named
        return declared.method(arguments[0], **declared.check(given))

    return checked


def _complaint(message: str) -> str:
    """Pydantic's message, made to follow the name of what it is about."""
    message = message.removeprefix("Value error, ").rstrip(".")
    subject, should, rest = message.partition(" should ")
    return f"should {rest}" if should and " " not in subject else message


def _compact(schema: Json, definitions: Json, *, keep_null: bool) -> Json:
    """Every agent reads the schemas in every conversation, so whatever tells it nothing is left out."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        (only,) = [each for each in schema["anyOf"] if each != {"type": "null"}]
        merged = _compact(only, definitions, keep_null=keep_null)
        schema = merged | {key: value for key, value in schema.items() if key != "anyOf"}
        if keep_null:
            schema["type"] = [schema["type"], "null"]
    dropped = {
        "title",
        "$defs",
        "maxLength",
        "minLength",
        "format",
        "minimum",
        "minItems",
        "maxItems",
        "additionalProperties",
    }
    if schema.get("default") in (False, 0, *schema.get("enum", ())[:1]):
        dropped.add("default")
    if keep_null:
        dropped |= {"description", "default", "required"}
    compact = {
        key: value for key, value in schema.items() if key not in dropped and value not in (None, "", [])
    }
    if "prefixItems" in compact:
        compact["items"] = compact.pop("prefixItems")[0]
    if "items" in compact:
        compact["items"] = _compact(compact["items"], definitions, keep_null=keep_null)
    if "properties" in compact:
        properties = cast(Json, compact["properties"])
        compact["properties"] = {
            name: _compact(each, definitions, keep_null=keep_null) for name, each in properties.items()
        }
    return compact
