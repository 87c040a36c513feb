"""Stop sprig-opt in the middle of a file, and then signal it or cut its input short.

Its first piece makes it open the output, and the errors of the next fill a pipe that nobody reads.
"""

import os
import signal
import subprocess
from pathlib import Path

GOOD = "".join(f"func.func private @f{index}()\n" for index in range(1000))
SOURCE = Path("long.mlir")
FOLDER = Path("interrupted")


def start():
    SOURCE.write_text("// -----\n".join([GOOD] + ["broken\n"] * 20_000))
    command = ["sprig-opt", "--split-input-file", SOURCE, "-o", FOLDER / "out.mlir"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    process.stderr.readline()
    assert any(FOLDER.iterdir())
    return process


FOLDER.mkdir()
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_DFL)
    running = start()
    running.send_signal(number)
    assert running.wait() == -number
    assert not any(FOLDER.iterdir())

running = start()
os.truncate(SOURCE, 0)
assert b"cannot read 'long.mlir': it shrank" in running.communicate()[1]
assert running.returncode == 1
assert not any(FOLDER.iterdir())
