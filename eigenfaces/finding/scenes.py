"""Search a whole photo for faces: propose, look again, and align.

The two networks follow the cascade of Zhang, Zhang, Li and Qiao (2016), in gray and without
landmarks. A face is judged by its own surroundings alone, never by what else was found.
"""

import cmath
import math

from eigenfaces.core.errors import PhotoError
from eigenfaces.core.geometry import Pose, Size
from eigenfaces.core.options import MAX_FACES_IN_PHOTO
from eigenfaces.finding.aligner import DENSITY, align, guess_at
from eigenfaces.finding.proposals import propose
from eigenfaces.finding.pyramid import Pyramid
from eigenfaces.finding.second_look import look
from eigenfaces.inputs.photos import Picture

# Log odds, set on FDDB's `train` rows and on pictures of things.
_PROPOSED, _PROPOSED_TURNED = -1.5, -1.0
_LIKELY = 1.5  # for a proposal to be looked at first
_WORTH_ANOTHER_LOOK, _FACE, _CERTAIN = -2.0, 1.5, 4.0
_CROP_FACE = -0.5
_TURNED_COSTS = 2.5  # few photos lie on their side, and each turn is another chance to be wrong
_SMALLEST_TURNED = 0.1  # a face's width, as a share of the longer side
_HEAD_WIDTH = 2.05  # face units. People measure a face with its hair, so this errs towards finding
_AT_ONCE = 1200  # proposals between two counts of the faces
_LEAST_UNIT = 10  # pixels that the second look needs
_FARTHEST_ALIGNING = (0.3, 0.3, 0.25, 0.4)  # as a step. Past it, the aligner has lost the face


def default_min_face(size: Size) -> float:
    """24 pixels for a photo of 500 or less, 39 for one of 1,000, and 100 for one of 4,000."""
    side = min(max(size), math.sqrt(math.prod(size) * 4 / 3))  # a panorama counts by its area
    return 24 * math.pow(max(1, side / 500), 0.686)


def search(picture: Picture, min_face: float | None = None) -> list[Pose]:
    """The aligned faces at least about `min_face` pixels wide, the most prominent first."""
    size = picture.full_size
    smallest = (min_face or default_min_face(size)) / _HEAD_WIDTH
    copy = picture.sharp_enough(_LEAST_UNIT / smallest)
    pyramid, smallest = Pyramid(copy.bright), smallest * copy.scale
    turned = max(smallest, _SMALLEST_TURNED * max(pyramid.size) / _HEAD_WIDTH)
    proposals = propose(pyramid, smallest, _PROPOSED)
    proposals += propose(pyramid, turned, _PROPOSED_TURNED, turns=(1, 2, 3))
    proposals.sort(key=lambda proposal: -proposal[0])
    likely = [pose for odds, pose in proposals if odds > _LIKELY]
    judged = []
    for start in range(0, len(likely), _AT_ONCE):
        judged += _judged(pyramid, likely[start : start + _AT_ONCE])
        if len(judged) > MAX_FACES_IN_PHOTO:
            _distinct(judged)  # raises early for a crowd that is over the limit
    # Most of the weaker proposals are these faces again, or parts of them.
    certain = [pose for odds, pose in judged if odds > _CERTAIN]
    weaker = (pose for odds, pose in proposals if odds <= _LIKELY)
    judged += _judged(pyramid, [p for p in weaker if not any(same_face(p, c) for c in certain)])
    faces = _distinct(judged)
    poses = _aligned(picture, [pose.rescaled(1 / copy.scale) for pose in faces])
    inside = (p for p in poses if 0 < p.center.real < size[0] and 0 < p.center.imag < size[1])
    return sorted(inside, key=lambda pose: -prominence(pose, size))


def is_face(picture: Picture, pose: Pose) -> bool:
    """Whether the second look allows a face here, in a picture that looks like a crop."""
    ((odds, _),) = look(Pyramid(picture.bright), [pose.rescaled(picture.scale)])
    return odds > _CROP_FACE


def settled(picture: Picture, rough: Pose) -> Pose:
    """The pose of a face that is known to be about here."""
    copy = picture.sharp_enough(_LEAST_UNIT / abs(rough.unit))
    ((odds, pose),) = look(Pyramid(copy.bright), [rough.rescaled(copy.scale)])
    return _aligned(picture, [pose.rescaled(1 / copy.scale) if odds > 0 else rough])[0]


def same_face(a: Pose, b: Pose) -> bool:
    """Whether one is the other again, or a part of it."""
    return abs(a.center - b.center) < 0.8 * max(abs(a.unit), abs(b.unit))


def _judged(pyramid: Pyramid, poses: list[Pose]) -> list[tuple[float, Pose]]:
    """Look at each proposal, and once more where that look says that the face is."""
    first = [(odds, pose) for odds, pose in look(pyramid, poses) if odds > _WORTH_ANOTHER_LOOK]
    second = look(pyramid, [pose for _, pose in first], mirrored=True)
    judged = []
    for (before, _), (odds, pose) in zip(first, second, strict=True):
        is_turned = abs(cmath.phase(pose.unit)) > math.pi / 3
        judged.append(((before + 2 * odds) / 3 - _TURNED_COSTS * is_turned, pose))
    return [face for face in judged if face[0] > _FACE]


def _distinct(faces: list[tuple[float, Pose]]) -> list[Pose]:
    kept: list[Pose] = []
    for _, pose in sorted(faces, key=lambda face: -face[0]):
        if not any(same_face(pose, other) for other in kept):
            kept.append(pose)
        if len(kept) > MAX_FACES_IN_PHOTO:
            raise PhotoError(
                f"over the limit of {MAX_FACES_IN_PHOTO:,} faces in one photo; "
                "cut it into parts, or raise --min-face"
            )
    return kept


def _aligned(picture: Picture, poses: list[Pose]) -> list[Pose]:
    """In the frame that saved faces are cut in. A face that the aligner loses keeps its pose."""
    if not poses:
        return []
    copies = [picture.sharp_enough(DENSITY / abs(pose.unit)) for pose in poses]
    guesses = [
        guess_at(copy.bright, pose.rescaled(copy.scale))
        for copy, pose in zip(copies, poses, strict=True)
    ]
    results = []
    for pose, copy, guess in zip(poses, copies, align(guesses, (1, 2, 2))[0], strict=True):
        aligned = guess.pose.rescaled(1 / copy.scale)
        steps = zip(pose.step_to(aligned), _FARTHEST_ALIGNING, strict=True)
        results.append(aligned if all(abs(step) < most for step, most in steps) else pose)
    return results


def prominence(pose: Pose, size: Size) -> float:
    """Large and central."""
    off_center = abs(pose.center - complex(*size) / 2) / max(size)
    return abs(pose.unit) * math.exp(-2.5 * off_center)
