"""Fit the detector's first look on random windows of the marked pictures."""

import cmath

import numpy as np
import torch
from torch.nn import functional

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose
from eigenfaces.finding.proposals import CELL, CELL_UNIT, LAYERS
from eigenfaces.finding.pyramid import OUTSIDE
from fitting.background import Background
from fitting.hardships import Random, hardened
from fitting.learning import Network, descend
from fitting.marked import Marked, marked_pictures

STEPS, BATCH = 14_000, 64
_SIDE = 64  # of a window, in pixels
_MIDDLES = (np.arange(_SIDE // CELL) + 0.5) * CELL
_CELLS = _MIDDLES + 1j * _MIDDLES[:, None]
_OCTAVE = 0.45  # how far the log of a face's unit may be from that of a cell, with some overlap


def fit(background: Background) -> dict[str, Array]:
    pictures = marked_pictures(background)
    rng, network = np.random.default_rng(0), Network(LAYERS)
    network.layers[-1].bias.data[0] = -4  # few cells hold a face
    faces = [
        (picture, mark.pose)
        for picture in pictures
        for mark in picture.marks
        for _ in range(1 if mark.exact else 2)  # the aligner fails on turned and covered faces
        if abs(mark.pose.unit) > 7
    ]
    complete = [picture for picture in pictures if picture.complete]

    def window() -> tuple[Array, Array]:
        if rng.random() < 0.62:
            picture, pose = faces[rng.integers(len(faces))]
            scale = rng.uniform(-_OCTAVE, _OCTAVE)
            view = pose.moved((*rng.uniform(-1.5, 1.5, 2), scale, rng.normal(0, 0.27)))
            return _window(picture, view, pose, rng)
        picture = complete[rng.integers(len(complete))]
        center = complex(*rng.uniform(0.1, 0.9, 2) * picture.pyramid.size)
        unit = np.exp(rng.uniform(np.log(9), np.log(min(picture.pyramid.size) / 3 + 9)))
        view = Pose(
            center, cmath.rect(unit, rng.normal(0, 0.2)) * 1j ** max(0, rng.integers(-2, 4))
        )
        return _window(picture, view, view.moved((*rng.uniform(-1.5, 1.5, 2), 0, 0)), rng)

    def loss_of(_step: int) -> torch.Tensor:
        pixels, targets = map(np.stack, zip(*(window() for _ in range(BATCH)), strict=True))
        given, wanted = network(pixels), torch.from_numpy(targets)
        odds, face, counted = given[..., 0], wanted[..., 0] == 1, wanted[..., 0] >= 0
        # Focal loss (Lin, Goyal, Girshick, He and Dollar 2017): easy cells count for little.
        wrongness = torch.where(face, -odds, odds)[counted]
        focal = functional.softplus(wrongness) * wrongness.sigmoid()
        errors = (given - wanted.nan_to_num())[face] * ~wanted[face].isnan()
        steps = functional.smooth_l1_loss(errors[:, 1:], 0 * errors[:, 1:].detach(), beta=0.1)
        return focal.sum() / face.sum() + 2 * steps

    descend(network, loss_of, STEPS)
    return network.export()


def _window(picture: Marked, view: Pose, focus: Pose, rng: Random) -> tuple[Array, Array]:
    """The pixels around `view`, and for each cell: 1, 0 or -1 (left out), and its step."""
    wide, tall = _SIDE / 2 / CELL_UNIT * np.exp(rng.normal(0, 0.05) * np.array([1, -1]))
    wide *= rng.choice([-1, 1])  # a mirror

    def placed(pose: Pose) -> Pose:
        center, unit = (pose.center - view.center) / view.unit, pose.unit / view.unit * CELL_UNIT
        center = complex(center.real / wide + 1, center.imag / tall + 1) * _SIDE / 2
        return Pose(center, unit if wide > 0 else unit.conjugate())

    pixels = picture.pyramid.sample(view, Frame(-abs(wide), -tall, abs(wide), tall), (_SIDE, _SIDE))
    pixels = hardened(pixels if wide > 0 else pixels[:, ::-1], placed(focus), rng)
    targets = np.zeros((*_CELLS.shape, 5), np.float32)
    if not picture.complete:
        targets[abs(_CELLS - placed(focus).center) > 1.5 * CELL_UNIT, 0] = -1
    for mark in picture.marks:
        center, unit = placed(mark.pose)
        shift, change = (center - _CELLS) / CELL_UNIT, cmath.log(unit / CELL_UNIT)
        if abs(change.imag) > 1.2 or change.real > 0.9:
            continue  # on its side, or far too large: no face for this look
        targets[(abs(shift) < max(1, abs(unit) / CELL_UNIT)) & (targets[..., 0] == 0), 0] = -1
        if abs(change.real) < _OCTAVE and abs(change.imag) < 0.85:
            own = np.maximum(abs(shift.real), abs(shift.imag)) < 0.45
            targets[own] = 1, 0, 0, change.real, change.imag if mark.exact else np.nan
            targets[own, 1], targets[own, 2] = shift[own].real, shift[own].imag
    cut_off = pixels[CELL // 2 :: CELL, CELL // 2 :: CELL] == OUTSIDE
    targets[cut_off & (targets[..., 0] == 1), 0] = -1
    return pixels, targets
