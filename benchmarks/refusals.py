"""How long `check` takes to refuse a file that is too large, too deep or expands its aliases."""

import tempfile
from pathlib import Path

from bench.meter import command

ALIASES = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30))
REFUSED = {
    "large": "description: " + "x" * 50_000_000,
    "many_values": "root:\n  sequence:\n" + "  - succeed\n" * 300_000,
    "many_nodes": "root:\n  sequence:\n" + "  - succeed\n" * 99_000,
    "deep": "root: " + "{invert: [" * 50_000,
    "aliases": "\n".join(["a0: &a0 [x]", *ALIASES]),
}

with tempfile.TemporaryDirectory() as folder:
    for name, text in REFUSED.items():
        Path(folder, "file.yaml").write_text(text, encoding="utf-8")
        print(f"{name}: {command('check file.yaml', Path(folder), status=2).seconds:.2f} s")
