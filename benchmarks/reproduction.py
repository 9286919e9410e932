"""Run or resume `ontogeny reproduce`, and put its tables and plots into docs/reproduce.md.

    python benchmarks/reproduction.py [--out runs/reproduce]

Only the text between each `<!-- NAME -->` and `<!-- end -->` is replaced. The words after them
discuss the numbers, so read them again.
"""

import argparse
import re
import sys
from pathlib import Path

from PIL import Image

from ontogeny.agent.experiments.reproduce.catalogue import chosen, sweep_for
from ontogeny.agent.experiments.reproduce.report import COLUMNS, PLOTS, Comparison, Section, cells
from ontogeny.agent.experiments.running import run_sweep

PAGE = Path(__file__).parents[1] / "docs" / "reproduce.md"


def markdown(section: Section, out: Path) -> str:
    figure, pictures = section.figure, PAGE.with_suffix("")
    pictures.mkdir(exist_ok=True)
    with Image.open(out / PLOTS / f"{figure.name}.png") as plot:
        plot.convert("RGB").save(pictures / f"{figure.name}.webp", quality=85, method=6)
    rows = [COLUMNS, ["---"] * len(COLUMNS), *map(cells, section.findings)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    picture = f"![{figure.title}]({pictures.name}/{figure.name}.webp)"
    return "\n\n".join([f"## {figure.title}", figure.setup.strip(), picture, table])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("runs/reproduce"))
    out = parser.parse_args().out
    comparison = Comparison(run_sweep(sweep_for(chosen([])), out, report=False))
    comparison.write()
    print(comparison.headline)
    if comparison.unfinished:
        return 1
    parts = {each.figure.name: markdown(each, out) for each in comparison.sections}
    parts["headline"] = comparison.headline
    page = re.sub(
        r"<!-- (\w+) -->.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{parts[found[1]]}\n\n<!-- end -->",
        PAGE.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    PAGE.write_text(page, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
