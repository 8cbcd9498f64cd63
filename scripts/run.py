"""Sets findwell up in .venv, and then runs the demo, the tests or the linters. It needs Python alone."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

if sys.version_info[:2] not in ((3, 11), (3, 12), (3, 13), (3, 14)):
    sys.exit(f"findwell needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")

from setup_env import ROOT, SCRIPTS, install

SAMPLE = ROOT / "examples" / "sample"
QUESTIONS = (
    "What should I do about error E04?",
    "How long is the warranty on the washing machine?",
    "洗濯槽はどのくらいの頻度で掃除しますか",
    "Một năm được nghỉ bao nhiêu ngày phép?",
)


def run(program: str, *arguments: "str | Path", **options: object) -> None:
    if status := subprocess.run([SCRIPTS / program, *arguments], **options).returncode:
        sys.exit(status)


def demo(folder: Path, question: str) -> None:
    """With an index and a config of its own, so that the person's are left alone."""
    env = os.environ | {"FINDWELL_HOME": str(ROOT / ".demo"), "FINDWELL_CONFIG": str(ROOT / "config.toml")}
    run("findwell", "index", folder, env=env)
    if not question and folder != SAMPLE:
        print("Now run it again with a question after the folder.")
    for each in [question] if question else QUESTIONS * (folder == SAMPLE):
        print(f"\n? {each}\n", flush=True)
        run("findwell", "search", "--path", folder, "--limit", "3" if question else "1", "--", each, env=env)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("demo", "test", "lint"))
    parser.add_argument("folder", nargs="?", default="", help="for the demo; default: examples/sample")
    parser.add_argument("question", nargs="?", default="")
    parser.add_argument(
        "--extras", default="", metavar="A,B", help="also install these: iwork, ocr, pst, ray"
    )
    parser.add_argument(
        "--any-torch", action="store_true", help="on Linux, take PyPI's CUDA build if need be"
    )
    options = parser.parse_args()
    extras = [*filter(None, options.extras.split(",")), *["dev"] * (options.task != "demo")]
    install(extras, any_torch=options.any_torch)
    if options.task == "demo":
        demo(Path(options.folder or SAMPLE).expanduser().absolute(), options.question)
    elif options.task == "test":
        run("python", "-m", "pytest", "--numprocesses", "2", "--dist", "loadfile", cwd=ROOT)
    else:
        for command in (["ruff", "check"], ["ruff", "format", "--check"], ["pyright"]):
            run(*command, cwd=ROOT)


if __name__ == "__main__":
    main()
