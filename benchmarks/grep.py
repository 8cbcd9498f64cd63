"""`grep` through MCP, beside ripgrep on aws-docs and pdfgrep on the company filings. It needs both."""

import subprocess
import time
from pathlib import Path
from statistics import median

from harness import WITHOUT_VECTORS, environment, header, lay_out, parser_for, row, seconds, serving, wait_for

# By what each stands for: the pattern, and whether it is an expression.
PATTERNS = {
    "a rare word": ("kinesisanalytics", False),
    "a common word": ("the", False),
    "inside a word": ("nstanc", False),
    "an expression": (r"\d{4}-\d\d-\d\d", True),
}


def beside(
    program: list[str], folder: Path, home: Path, patterns: dict[str, tuple[str, bool]], runs: int
) -> None:
    with serving(environment(home, WITHOUT_VECTORS), folder) as server:
        wait_for(server.has_read_all, 1)
        time.sleep(3)
        for name, (pattern, regex) in patterns.items():
            command = [*program, "--ignore-case", *["--fixed-strings"] * (not regex), pattern, folder]
            lines = subprocess.run(command, capture_output=True).stdout.count(b"\n") if runs > 1 else ""
            total = server.call("grep", pattern=pattern, regex=regex)["total"]
            ours = median(seconds(server.call, "grep", pattern=pattern, regex=regex) for _ in range(15))
            theirs = median(seconds(subprocess.run, command, capture_output=True) for _ in range(runs))
            row(
                f"{program[0]}: {name}",
                f"{total:,}",
                lines,
                f"{1000 * ours:.0f}",
                f"{1000 * theirs:,.0f}",
                f"{ours / theirs:.3g}",
            )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "sets", nargs="?", type=lambda name: Path(name).resolve(), help="as folder_sets.py laid them out"
    )
    options = parser.parse_args()
    work, folder = options.work, lay_out("aws-docs", options.work)[0]
    header("Beside", "Our lines", "Theirs", "Our ms", "Theirs", "Ours over theirs")
    beside(["rg", "--line-number"], folder, work / "aws-docs/grep-home", PATTERNS, 15)
    if options.sets:
        filings, home = options.sets / "reports/filings", work / "reports/filings/home"
        beside(["pdfgrep", "--recursive"], filings, home, {"two words": ("capital expenditures", False)}, 1)


if __name__ == "__main__":
    main()
