"""The detector's second look: a network that judges each proposal closely, and corrects it."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose
from eigenfaces.finding import network
from eigenfaces.finding.network import Layer
from eigenfaces.finding.pyramid import Pyramid
from eigenfaces.parameters import shipped

# It gives the log odds of a face, and the step from the pose that it was shown to the face's.
LAYERS = (
    Layer(6, 2, 2, 24),
    Layer(3, 2, 1, 48),
    Layer(3, 1, 1, 48),
    Layer(3, 2, 1, 64),
    Layer(3, 1, 1, 64),
    Layer(5, 1, 0, 96),
    Layer(1, 1, 0, 5),
)
FRAME = Frame.square(1.4)  # the whole head, which tells most about a blurred or turned face
SIZE = (40, 40)
_MIRRORED = np.array([1, -1, 1, 1, -1], np.float32)  # what a mirror does to each output
_BATCH = 8  # whose windows fit in the processor's cache


def look(
    pyramid: Pyramid, poses: Sequence[Pose], mirrored: bool = False
) -> list[tuple[float, Pose]]:
    """The log odds of a face at each pose, and the pose corrected.

    Looking at the mirror image gives a second opinion.
    """
    answers: list[Array] = []
    for start in range(0, len(poses), _BATCH):
        pixels = np.stack([pyramid.sample(p, FRAME, SIZE) for p in poses[start : start + _BATCH]])
        shown = pixels[..., :: -1 if mirrored else 1]
        (outputs,) = network.run(LAYERS, shipped("second_look"), [shown])
        answers += list(outputs[:, 0, 0] * (_MIRRORED if mirrored else 1))
    pairs = zip(poses, map(np.ndarray.tolist, answers), strict=True)
    return [(odds, pose.moved(step)) for pose, (odds, *step) in pairs]
