"""npy.py FILE TYPE SHAPE NUMBER...: write a NumPy file. npy.py FILE: print one."""

import ast
import struct
import sys
from pathlib import Path

CODES = {"f2": "e", "f4": "f", "f8": "d"}

path = Path(sys.argv[1])
if len(sys.argv) > 2:
    kind, shape, *numbers = sys.argv[2:]
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    data = struct.pack(f"{kind[0]}{len(numbers)}{CODES[kind[1:]]}", *map(float, numbers))
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)
else:
    whole = path.read_bytes()
    end = 10 + struct.unpack_from("<H", whole, 8)[0]
    assert whole.startswith(b"\x93NUMPY\1\0")
    assert end % 64 == 0
    fields = ast.literal_eval(whole[10:end].decode())
    rows = struct.iter_unpack("<" + CODES[fields["descr"][1:]], whole[end:])
    print(fields["descr"], fields["shape"], *(number for (number,) in rows))
