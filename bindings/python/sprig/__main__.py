"""The command line, which is the same program as a native build's."""

import os
import subprocess
import sys

from sprig._call import FOLDER


def main() -> None:
    command = [str(FOLDER / "bin" / "sprig"), *sys.argv[1:]]
    if sys.platform == "win32":  # There, `exec` returns to the shell before the program has ended.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
