"""Reads labelled questions: a person's own CSV or JSON Lines file, or a folder in BEIR layout."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from ...errors import UsageError
from ...ingest.document import Unreadable
from ...ingest.readers.decoding import decode
from ...text import scrubbed

_QUESTION = ("question", "query")
_FILES = ("files", "file", "paths", "path")
_HYPOTHETICALS = ("hypotheticals", "hypothetical")
Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    grades: dict[str, int]  # the path of each file that answers -> how well, from 1
    hypotheticals: tuple[str, ...] = ()


def read_questions(path: Path, locate: Callable[[str], list[str]]) -> list[Question]:
    """`locate` gives the indexed files that a name may mean. Rows with one question are merged."""
    text = _text(path)
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    imagined: dict[str, list[str]] = defaultdict(list)
    is_json = path.suffix.lower() in (".json", ".jsonl") or text.lstrip().startswith("{")
    try:
        rows = list(_json_rows(path, text) if is_json else _csv_rows(path, text))
    except csv.Error as error:
        raise UsageError(f"{path.name} is not valid CSV ({error}); look for a quote left open.") from None
    for number, row in rows:
        where, row = f"{path.name}, line {number}", {key.strip().lower(): value for key, value in row.items()}
        question, cells = "".join(_strings(row, _QUESTION)), _strings(row, _FILES)
        if not question or not cells:
            raise UsageError(
                f"{where} lacks {'its files' if question else 'a question'}; give `question` and `files`."
            )
        for cell in cells:
            for name in [cell] if locate(cell) else filter(None, map(str.strip, re.split(r"[;|,\n]", cell))):
                if len(found := locate(name)) != 1:
                    problem = f"matches {len(found)} indexed files" if found else "is not an indexed file"
                    raise UsageError(f"{where}: {name!r} {problem}; give its path below an indexed folder.")
                grades[question][found[0]] = 1
        imagined[question] += _strings(row, _HYPOTHETICALS)
    if not grades:
        raise UsageError(f"{path.name} holds no questions; give each a line with `question` and `files`.")
    return [Question(question, own, tuple(imagined[question])) for question, own in grades.items()]


def lay_out_beir(dataset: Path, split: str, folder: Path) -> list[Question]:
    """Write each document into `folder` as Markdown, unless it is there already, and return the questions."""
    labels = _text(dataset / "qrels" / f"{split}.tsv").splitlines()
    queries = _json_lines(dataset / "queries.jsonl")
    written = dataset / "hypotheticals.jsonl"
    try:
        imagined = {row["_id"]: row["texts"] for row in _json_lines(written)} if written.exists() else {}
        paths = _write_corpus(dataset / "corpus.jsonl", folder)
        grades: dict[str, dict[str, int]] = defaultdict(dict)
        for query, document, grade in (line.split("\t") for line in labels if line.strip()):
            if grade.strip().isdigit() and int(grade):  # which passes over the header too
                grades[query][paths.get(document, document)] = int(grade)
        questions = [
            Question(row["text"], grades[str(row["_id"])], tuple(imagined.get(row["_id"], ())))
            for row in queries
            if str(row["_id"]) in grades
        ]
    except (KeyError, ValueError, TypeError) as error:
        raise UsageError(f"{dataset} is not in BEIR layout ({error!r}); see docs/evaluation.md.") from None
    if not questions:
        raise UsageError(
            f"{dataset} has no labelled questions in its {split!r} split; choose another --split."
        )
    return questions


def _write_corpus(corpus: Path, folder: Path) -> dict[str, str]:
    folder.mkdir(parents=True, exist_ok=True)
    paths: dict[str, str] = {}
    for number, row in enumerate(_json_lines(corpus)):
        title, text = row.get("title"), row["text"]
        content = scrubbed((f"# {title}\n\n" if title and not text.startswith("#") else "") + text).encode()
        path = folder / f"{number:06}.md"  # an id could be any text, and its words would be searchable
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
        paths[str(row["_id"])] = str(path)
    for leftover in set(map(str, folder.iterdir())) - set(paths.values()):
        Path(leftover).unlink()
    return paths


def evenly(questions: Sequence[Question], most: int) -> list[Question]:
    count = min(most, len(questions))
    return [questions[number * len(questions) // count] for number in range(count)]


def _text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read ({error.strerror}); name a BEIR folder or a file of questions."
        ) from None
    except Unreadable:
        raise UsageError(f"{path.name} is not text; save the questions as CSV or JSON Lines.") from None


def _json_lines(path: Path) -> list[Row]:
    return [row for _, row in _json_rows(path, _text(path))]


def _json_rows(path: Path, text: str) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, {**json.loads(line)}
            except (ValueError, TypeError):
                raise UsageError(
                    f"{path.name}, line {number} is not a JSON object; write one on each line."
                ) from None


def _csv_rows(path: Path, text: str) -> Iterator[tuple[int, Row]]:
    """The separator is whichever makes a header appear. Rows above the header are a title."""
    for separator in ",;\t|":
        rows, header = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), list[str]()
        for cells in rows:
            names = [cell.strip().lower() for cell in cells]
            if set(names) & set(_QUESTION) and set(names) & set(_FILES):
                header = names
            elif header and any(names):
                if any(names[len(header) :]):
                    raise UsageError(
                        f"{path.name}, line {rows.line_num} has too many cells; put quotes round its text."
                    )
                yield rows.line_num, dict(zip(header, cells, strict=False))
        if header:
            return
    raise UsageError(f"{path.name} has no header; name two of its columns `question` and `files`.")


def _strings(row: Row, names: Sequence[str]) -> list[str]:
    value = next((row[name] for name in names if row.get(name)), list[object]())
    values = cast(list[object], value) if isinstance(value, list) else [value]
    return [text for each in values if (text := str(each).strip())]
