"""What ranking needs to know of source code: which files are code, and what a passage defines."""

import re

_EXTENSIONS = """
bash c cc cjs clj cpp cs cu cxx dart el erl ex exs f90 go groovy h hpp hs java jl js jsx kt kts lisp lua m mjs
ml mm nim php pl pm proto ps1 py pyi pyx r rb rs scala sh sol sql svelte swift tf ts tsx v vb vue zig zsh
"""
_LANGUAGES = frozenset(_EXTENSIONS.split())
_KEYWORDS = (
    "class|def|defmodule|defn|defp|enum|fn|fun|func|function|interface|macro_rules!|message|module|object"
    "|protocol|record|struct|sub|trait|type|union"
)
_DEFINITION = re.compile(
    # After a keyword, and any modifiers before it: `pub async fn name`, `func (r *T) Name`.
    rf"^[ \t]*+(?:[a-z]++(?:\([a-z]++\))? ){{0,4}}?(?:{_KEYWORDS})\*? ++(?:\([^()\n]*+\) *+|self\.)?"
    r"(\w++)(?![ \t]*+[*&]*+(?!extends|implements|struct|interface|func|where|do\b)\w++[ \t]*+[;,=)\[])"
    # A constant or a function that is assigned, at the top level.
    r"|^(?:export |pub )?(?:const|let|var|static) (\w++) *+[:=]|^#define (\w++)"
    r"|^(\w++) *+(?::[^=\n]++)?=[^=]"
    # With a type before it and a body after it, as in C and Java.
    r"|^[ \t]*+(?!return|else|new|await|throw)(?:[\w<>\[\],.?:*&]++[ \t]++[*&]*+){1,6}"
    r"(?!if\b|for\b|while\b|switch\b|catch\b|using\b|lock\b|foreach\b)(\w++)(?:<[^<>\n]*+>)?"
    r"\((?:[^;(){}]|\([^;()]*+\)){0,400}+\)\s*+(?:\{|=>|throws|where)",
    re.MULTILINE,
)


def is_code(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in _LANGUAGES


def defined_names(code: str) -> set[str]:
    """By the layout that most languages share, with no grammar."""
    return {"".join(groups) for groups in _DEFINITION.findall(code)}
