"""Draw the README's animation: the shipped brain stacks a toy, beside what its eyes see.

python benchmarks/picture.py docs/grasp.webp
"""

import sys

import cv2
import numpy as np
from PIL import Image

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.brains import find_brain

WIDTH, EVERY = 560, 3


def main() -> None:
    evaluation = Evaluation(find_brain("graduate").state, "grasp", seed=2, scene="stacking")
    being, frames = evaluation.being, []

    def shoot(_: object) -> None:
        if evaluation.agent.context.tick % EVERY == EVERY - 1:
            views = [being.picture(2 * WIDTH), np.vstack(being.eye_images())]
            sizes = [(WIDTH, WIDTH * 3 // 4), (WIDTH // 2, WIDTH * 3 // 4)]
            small = [
                cv2.resize(view, size, interpolation=cv2.INTER_AREA)
                for view, size in zip(views, sizes, strict=True)
            ]
            frames.append(Image.fromarray(np.hstack(small)))

    evaluation.agent.watchers.append(shoot)
    evaluation.trial()
    frames[0].save(sys.argv[1], save_all=True, append_images=frames[1:], duration=100, quality=45)


if __name__ == "__main__":
    main()
