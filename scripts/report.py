"""`make tables`"""

import sys

from made_bench.cli import main

if __name__ == "__main__":
    sys.exit(main(["tables", *sys.argv[1:]]))
