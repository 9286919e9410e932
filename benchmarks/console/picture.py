"""Take docs/console.webp: a robot that is learning to grasp, held at a breakpoint.

python benchmarks/console/picture.py
"""

import io
import tempfile
import time
from pathlib import Path

from browsing import LAPTOP, PATIENCE_S, chromium, ontogeny
from PIL import Image

from ontogeny.agent.live.remote import Remote

OUT = Path(__file__).resolve().parents[2] / "docs" / "console.webp"
NODE, VISITS = "sequence/retry/sequence/hold", 4


def main():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ontogeny(Path(folder), "run", "--out", "baltazar", "--console") as robot,
    ):
        remote, visits = Remote(Path(folder) / "baltazar"), set()
        remote.set_pace("full")
        remote.set_breakpoints([NODE])
        while len(visits) < VISITS:
            assert remote.live, robot.said()
            time.sleep(0.2)
            if (now := remote.snapshot()) and now.paused and now.tick not in visits:
                visits.add(now.tick)
                if len(visits) < VISITS:
                    remote.resume()
        with chromium() as browser:
            page = browser.new_page(viewport=LAPTOP, device_scale_factor=1.5)
            page.set_default_timeout(1000 * PATIENCE_S)
            page.goto(robot.link)
            page.get_by_role("button", name="Got it").click()
            page.wait_for_selector(".eye canvas[data-marks]")
            time.sleep(3)
            Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(OUT, quality=88, method=6)
    print(f"{OUT}: {OUT.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
