"""`python -m made_bench` is `made-bench`."""

import sys

from made_bench.cli import main

if __name__ == "__main__":
    sys.exit(main())
