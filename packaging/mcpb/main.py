"""The bundle's entry point. A manifest has to name a file, so this one stands for the `findwell` command."""

import sys

from findwell.server.cli.program import main

if __name__ == "__main__":
    sys.exit(main())
