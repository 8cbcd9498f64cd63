"""A server's first start on aws-docs, queried by the official client while it indexes and afterwards."""

import time
from itertools import cycle
from statistics import median, quantiles

from harness import (
    disk_bytes,
    emptied,
    environment,
    header,
    lay_out,
    parser_for,
    row,
    seconds,
    serving,
    wait_for,
)


def main() -> None:
    work = parser_for(__doc__).parse_args().work
    folder, questions = lay_out("aws-docs", work)
    home = emptied(work / "aws-docs/home")
    queries = [question.text for question in questions]
    header("aws-docs", "")
    with serving(environment(home), folder) as server:

        def by_keyword() -> dict:
            return server.call("search", query=queries[0], mode="keyword")

        row("Handshake", f"{server.handshake:.2f} s")
        wait_for(lambda: by_keyword()["results"])
        row("First keyword answer", f"{server.age():.1f} s")
        wait_for(lambda: not by_keyword()["notes"], 0.2)
        row("Every file searchable by keyword", f"{server.age():.1f} s")
        busy: list[float] = []
        for query in cycle(queries):
            if server.is_complete():
                break
            time.sleep(1)
            busy.append(seconds(server.call, "hybrid_search", query=query))
            time.sleep(1)
        row("Last vector", f"{server.age():.0f} s")
        idle = [seconds(server.call, "hybrid_search", query=query) for query in queries]
        for name, times in (("while embedding", busy), ("afterwards", idle)):
            spread = f"{1000 * median(times):.0f}, {1000 * quantiles(times, n=20)[-1]:.0f} ms"
            row(f"`hybrid_search` {name}: median, 95th percentile", spread)
        row("Peak memory", f"{server.megabytes()} MB")
        time.sleep(25)
        row("Memory after 25 idle seconds", f"{server.megabytes('VmRSS')} MB")
        size = (disk_bytes(home) - disk_bytes(home / "vectors")) / disk_bytes(folder)
        row("The home without its vectors, over the text", f"{size:.1f}")
        row("Files, chunks", "{files:,}, {chunks:,}".format(**server.call("status")["folders"][0]))


if __name__ == "__main__":
    main()
