"""Print standard input as another editor or program would have saved it."""

import re
import sys
from collections.abc import Callable

WAYS: dict[str, Callable[[bytes], bytes]] = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"// A comment.\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "wide": lambda text: re.sub(rb"([,:=(\[]) ?", rb" \1\n  ", text),
    "one-line": lambda text: text.replace(b"\n", b" "),
    "tight": lambda text: re.sub(rb" ?([,:=]) ", rb"\1", text).rstrip(),
}

if __name__ == "__main__":
    without_comments = re.sub(rb"//.*", b"", sys.stdin.buffer.read())
    sys.stdout.buffer.write(WAYS[sys.argv[1]](without_comments))
