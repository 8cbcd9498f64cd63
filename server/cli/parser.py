"""The commands and their options. Nothing heavy is imported here, so that --help is instant."""

import argparse
from typing import Any, NoReturn, cast

from ... import __version__
from ...errors import UsageError
from ..install.clients import CLIENTS

METHODS = ("hybrid", "semantic", "keyword", "hyde")
DEFAULT_PORT = 8765


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def build_parser(files: object = None, directories: object = None) -> argparse.ArgumentParser:
    """The arguments are shtab's completers, which are needed only to print a completion script."""
    shared = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    _path(shared.add_argument("--config", metavar="FILE", help="the config file to use"), files)
    shared.add_argument("--debug", action="store_true", help="show tracebacks, which may quote documents")
    parser = _Parser(
        "findwell", description="Search your folders, from an agent or the shell.", parents=[shared]
    )
    parser.add_argument("--version", action="version", version=f"findwell {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, folders: str = "", json: bool = False) -> argparse.ArgumentParser:
        own = commands.add_parser(
            name, help=summary, description=summary, parents=[shared], allow_abbrev=False
        )
        if folders:
            _path(own.add_argument("folders", nargs="*", metavar="FOLDER", help=folders), directories)
        if json:
            own.add_argument("--json", action="store_true", help="print the structured result")
        return own

    serve = command(
        "serve", "run the MCP server, and keep the folders indexed", folders="default: all indexed ones"
    )
    serve.add_argument("--http", action="store_true", help="serve at /mcp instead of on stdio")
    serve.add_argument("--port", type=int, metavar="N", help=f"default: {DEFAULT_PORT}")
    serve.add_argument("--host", metavar="ADDRESS", help="default: 127.0.0.1")
    serve.add_argument(
        "--allow-host", action="append", metavar="NAME", help="a name by which clients reach us"
    )

    index = command("index", "bring folders up to date", folders="default: all indexed ones")
    index.add_argument("--ray", metavar="ADDRESS", help="make the vectors on this Ray cluster")

    search = command("search", "search once", json=True)
    _query_options(search, files)
    search.add_argument("--method", choices=METHODS, default="hybrid")
    search.add_argument(
        "--rerank", action=argparse.BooleanOptionalAction, help="default: for hybrid and hyde"
    )
    search.add_argument("--fusion", choices=("score", "rrf"))
    search.add_argument("--alpha", type=float, help="0 is keywords alone, 1 vectors alone")
    search.add_argument("--explain", action="store_true", help="show each stage's ranks, scores and time")
    search.add_argument(
        "--sort", choices=("best", "newest"), help="newest: the latest of the good hits first"
    )

    grep = command("grep", "print every line that matches, in documents of every format", json=True)
    grep.add_argument("pattern", metavar="PATTERN", help="put -- before one that starts with a hyphen")
    grep.add_argument("--regex", action="store_true", help="the pattern is an RE2 expression")
    grep.add_argument("--case-sensitive", action="store_true")
    _list_options(grep, files)

    ls = command("ls", "list files, mails and events", json=True)
    ls.add_argument("name", nargs="?", metavar="WORDS", help="words of the title or the path")
    ls.add_argument("--sort", choices=("newest", "oldest", "name", "largest"), help="default: newest")
    _list_options(ls, files)

    _path(command("outline", "show a file's headings", json=True).add_argument("path", metavar="PATH"), files)

    read = command("read", "print a part of an indexed file", json=True)
    _path(read.add_argument("path", nargs="?", metavar="PATH"), files)
    read.add_argument("--id", help="around this hit, in place of a path")
    read.add_argument("--section", metavar="HEADING")
    read.add_argument("--lines", type=_span, metavar="FIRST-LAST")
    read.add_argument("--page", type=int, metavar="N")
    read.add_argument("--pages", type=_span, metavar="FIRST-LAST")
    _path(
        read.add_argument("--image", metavar="FILE", help="save a picture of the page as this new PNG"), files
    )

    call = command("call", "call a tool with MCP's arguments, or many from JSON Lines on stdin")
    call.add_argument(
        "tool", nargs="?", metavar="TOOL", help='without it, each line is {"tool": …, "arguments": …}'
    )
    call.add_argument(
        "arguments", nargs="?", metavar="JSON", default="{}", help="or - for one set on each line"
    )

    status = command("status", "show what is indexed, pending and skipped", json=True)
    _path(
        status.add_argument("path", nargs="?", metavar="PATH", help="tell of this file or folder alone"),
        files,
    )

    _path(command("remove", "forget a folder").add_argument("folder", metavar="FOLDER"), directories)
    _query_options(command("compare", "show the search methods side by side", json=True), files)

    evaluate = command("eval", "score every method on labelled questions", json=True)
    _path(
        evaluate.add_argument("questions", metavar="QUESTIONS", help="a BEIR folder, or CSV or JSON Lines"),
        files,
    )
    evaluate.add_argument("--queries", type=int, default=300, metavar="N", help="ask at most this many (300)")
    evaluate.add_argument("--split", default="test", help="which of a BEIR folder's qrels (test)")
    evaluate.add_argument("--tune", action="store_true", help="look for better settings")
    _path(evaluate.add_argument("--report", metavar="FILE", help="write an HTML page"), files)

    command("doctor", "check the whole set-up, and say how to fix what is wrong")

    install = command("install", "add findwell to an MCP client's config")
    install.add_argument("client", choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
    _path(install.add_argument("folders", nargs="*", metavar="FOLDER"), directories)
    either = install.add_mutually_exclusive_group()
    either.add_argument("--print", action="store_true", help="print the entry and change nothing")
    either.add_argument("--remove", action="store_true", help="take the entry out again")

    command("completion", "print a shell's completion script").add_argument(
        "shell", choices=("bash", "zsh", "tcsh")
    )
    return parser


def _query_options(parser: argparse.ArgumentParser, files: object) -> None:
    parser.add_argument("query", metavar="QUERY", help="put -- before one that starts with a hyphen")
    parser.add_argument("--limit", type=int, metavar="N", help="how many hits, up to 50 (5)")
    _filter_options(parser, files)
    parser.add_argument(
        "--hypothetical", action="append", dest="hypotheticals", metavar="TEXT", help="for HyDE"
    )


def _list_options(parser: argparse.ArgumentParser, files: object) -> None:
    parser.add_argument("--limit", type=int, metavar="N", help="how many, up to 500 (50)")
    parser.add_argument("--offset", type=int, metavar="N", help="pass over this many first")
    _filter_options(parser, files)


def _filter_options(parser: argparse.ArgumentParser, files: object) -> None:
    _path(
        parser.add_argument(
            "--path", action="append", help="only this folder, file or glob; or with ! not this"
        ),
        files,
    )
    parser.add_argument(
        "--types", action="append", metavar="EXT", help="only these extensions, as in pdf,docx"
    )
    parser.add_argument("--after", metavar="DATE", help="only documents of this date or later")
    parser.add_argument("--before", metavar="DATE", help="only documents dated earlier")
    parser.add_argument(
        "--where", action="append", type=_field, metavar="FIELD=WORDS", help="as in from=anna"
    )
    parser.add_argument("--modified-after", metavar="DATE", help="only files changed since, as in 2026-03-01")


def _span(text: str) -> tuple[int, int]:
    first, _, last = text.partition("-")
    if not (first + last).isdecimal() or not first:
        raise argparse.ArgumentTypeError("write it as in 3-12")
    return int(first), int(last or first)


def _field(text: str) -> tuple[str, str]:
    name, equals, words = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as in from=anna")
    return name, words


def _path(action: argparse.Action, completer: object) -> None:
    cast(Any, action).complete = completer
