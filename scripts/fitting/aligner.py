"""Fit the aligner: perturb faces by known steps, and regress the step back."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from eigenfaces.arrays import Array, affine
from eigenfaces.core.geometry import Pose
from eigenfaces.finding.aligner import STAGE_REACHES, Guess, descriptors, guess_at, moved
from eigenfaces.finding.checks import describe_pictures, filling_pose
from fitting import variations
from fitting.background import LFW_POSE, LFW_SIDE, Background

DETECTOR_ERROR = np.array([0.14, 0.14, 0.13, 0.19])  # deviation of a first guess, as a step


def fit(background: Background) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    photos = background.with_mirrors
    canvases = list(map(variations.canvas, photos, _agreed_poses(photos, rng)))

    samples = [variations.any_variation(picture, rng) for picture in canvases * 10]
    faces = [
        guess_at(picture, pose.moved(rng.normal(0, DETECTOR_ERROR))) for picture, pose in samples
    ]
    stages = []
    for reach in STAGE_REACHES:
        weights, faces = _fit_stage(faces, [pose for _, pose in samples], reach)
        stages.append(weights)
        # This keeps later stages from trusting the earlier ones too much.
        faces = moved(faces, rng.normal(0, 0.02, (len(faces), 4)))

    lit = [variations.relit(c, rng) if rng.random() < 0.1 else c for c in canvases * 8]
    crops = [variations.cropped(picture, rng) for picture in lit]
    seen = describe_pictures([crop for crop, _ in crops])
    glance = _ridge(seen, [filling_pose(crop.size).step_to(pose) for crop, pose in crops])
    return {"stages": np.stack(stages), "glance": glance}


def _agreed_poses(photos: Sequence, rng: np.random.Generator) -> list[Pose]:
    """Sharpen the detector's boxes: fit on the present poses, realign, and repeat."""
    faces = [guess_at(photo, LFW_POSE) for photo in photos]
    poses, count = [LFW_POSE] * len(photos), len(photos) // 2
    for _ in range(7):
        faces = [face._replace(pose=pose) for face, pose in zip(faces, poses, strict=True)]
        shaken = moved(faces, rng.normal(0, [0.1, 0.1, 0.08, 0.1], (len(faces), 4)))
        weights, _ = _fit_stage(shaken, poses, STAGE_REACHES[-1])
        for _ in range(2):
            faces = moved(faces, affine(descriptors(faces, STAGE_REACHES[-1]), weights))
        # A photo and its mirror must agree, and the average face must not drift.
        centers, units = np.array([face.pose for face in faces]).T
        centers = (centers[:count] + LFW_SIDE - centers[count:].conj()) / 2
        centers += 1j * (LFW_POSE.center.imag - centers.imag.mean())
        units = (units[:count] + units[count:].conj()) / 2
        units *= LFW_POSE.unit / np.exp(np.log(abs(units)).mean())
        poses = list(
            map(Pose, np.r_[centers, LFW_SIDE - centers.conj()], np.r_[units, units.conj()])
        )
    return poses


def _fit_stage(
    faces: Sequence[Guess], truth: Sequence[Pose], reach: float
) -> tuple[Array, list[Guess]]:
    """A stage's weights, and the guesses after it."""
    seen = descriptors(faces, reach)
    weights = _ridge(seen, [face.pose.step_to(to) for face, to in zip(faces, truth, strict=True)])
    return weights, moved(faces, affine(seen, weights))


def _ridge(seen: Array, steps: Sequence[Sequence[float]]) -> Array:
    fitted = Ridge(alpha=0.03 * len(seen) * seen.var(axis=0).mean()).fit(seen, steps)
    return np.vstack([fitted.coef_.T, fitted.intercept_]).astype(np.float32)
