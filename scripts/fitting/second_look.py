"""Fit the detector's second look, on faces and on the first look's mistakes."""

import cmath
import math

import numpy as np
import torch
from torch.nn import functional

from eigenfaces.arrays import Array
from eigenfaces.core.geometry import Frame, Pose
from eigenfaces.finding.proposals import propose
from eigenfaces.finding.pyramid import Pyramid
from eigenfaces.finding.second_look import FRAME, LAYERS, SIZE
from fitting.background import Background
from fitting.hardships import Random, hardened
from fitting.learning import Network, descend
from fitting.marked import Mark, Marked, marked_pictures

STEPS = 18_000
_FACES, _OTHERS = 56, 72  # in a batch
_MINING_FROM = 0.4  # of the steps
_FIRST_LOOK_ERROR = np.array([0.17, 0.17, 0.15, 0.24])  # deviation of a proposal, as a step
_MIDDLE = Pose(complex(*SIZE) / 2, SIZE[0] / FRAME.width)  # of an example, in its own pixels


class Pool:
    """Boxes to draw from. Those that were judged wrongly when last drawn come up more often."""

    def __init__(self, boxes: list[tuple[Pyramid, Mark]], floor: float) -> None:
        self.boxes, self.floor = boxes, floor
        self.errors = np.full(len(boxes), 0.2)

    def draw(self, count: int, rng: Random) -> Array:
        ends = np.cumsum(self.errors + self.floor)
        return np.searchsorted(ends, rng.uniform(0, ends[-1], count))

    def note(self, drawn: Array, errors: Array) -> None:
        # Capped, because the worst are often marked wrongly.
        self.errors[drawn] = (self.errors[drawn] + errors.clip(0, 0.5)) / 2


def fit(background: Background) -> dict[str, Array]:
    pictures = marked_pictures(background)
    rng, network = np.random.default_rng(0), Network(LAYERS)
    marks = [(picture.pyramid, mark) for picture in pictures for mark in picture.marks]
    faces = Pool([face for face in marks if abs(face[1].pose.unit) > 11], floor=0.08)
    others = Pool(_random_boxes(pictures, rng), floor=0.01)

    def loss_of(step: int) -> torch.Tensor:
        nonlocal others
        if step == int(_MINING_FROM * STEPS):
            hardest = [others.boxes[i] for i in np.argsort(-others.errors)[:20_000]]
            others = Pool(hardest + _false_proposals(pictures, rng), others.floor)
        yes, no = faces.draw(_FACES, rng), others.draw(_OTHERS, rng)
        examples = [_example(*faces.boxes[i], _FIRST_LOOK_ERROR, rng) for i in yes]
        examples += [_example(*others.boxes[i], _FIRST_LOOK_ERROR / 2, rng) for i in no]
        pixels, steps = map(np.stack, zip(*examples, strict=True))
        given, wanted = network(pixels)[:, 0, 0], torch.from_numpy(steps[:_FACES])
        wrongness = torch.cat([-given[:_FACES, 0], given[_FACES:, 0]])
        errors = wrongness.sigmoid().detach().numpy()
        faces.note(yes, errors[:_FACES])
        others.note(no, errors[_FACES:])
        exact = ~wanted[:, 3:].isnan()
        trust = torch.where(exact, 1, torch.tensor([0.5, 0.5, 0.5, 0]))
        misfit = functional.smooth_l1_loss(
            given[:_FACES, 1:], wanted.nan_to_num(), reduction="none", beta=0.05
        )
        return functional.softplus(wrongness).mean() + 1.5 * (trust * misfit).mean()

    descend(network, loss_of, STEPS)
    return network.export()


def _example(pyramid: Pyramid, mark: Mark, error: Array, rng: Random) -> tuple[Array, Array]:
    """The pixels of a box that is off by about `error`, and the step back to it."""
    view = mark.pose.moved(rng.normal(0, error) * rng.choice([0.4, 1, 1.2]))
    wide, tall = FRAME.right * np.exp(rng.normal(0, 0.045) * np.array([1, -1]))
    pixels = pyramid.sample(view, Frame(-wide, -tall, wide, tall), SIZE)
    step = np.float32(view.step_to(mark.pose)) * np.float32(
        [FRAME.right / wide, FRAME.right / tall, 1, 1]
    )
    if rng.random() < 0.5:
        pixels, step = pixels[:, ::-1], step * np.float32([-1, 1, 1, -1])
    if rng.random() < 0.75:
        pixels = hardened(pixels, _MIDDLE.moved(step.tolist()), rng)
    step[3] = step[3] if mark.exact else np.nan
    return pixels, step


def _random_boxes(pictures: list[Marked], rng: Random) -> list[tuple[Pyramid, Mark]]:
    """Boxes anywhere, and around each face: a part of it, too much, beside it, or turned."""
    boxes = []
    for picture in pictures:
        size, poses = picture.pyramid.size, []
        for _ in range(16 * picture.complete):
            unit = math.exp(rng.uniform(math.log(12), math.log(min(size) / 2 + 12)))
            center = complex(*rng.uniform(0.05, 0.95, 2) * size)
            poses.append(Pose(center, unit * 1j ** max(0, rng.integers(-2, 4))))
        for pose, _ in picture.marks:
            beside = cmath.rect(rng.uniform(1.1, 1.7), rng.uniform(0, 2 * math.pi))
            poses += [
                pose.moved((0, 0, 0, rng.integers(1, 4) * math.pi / 2)),
                pose.moved((*rng.normal(0, 0.5, 2), rng.uniform(-1.4, -0.85), 0)),
                pose.moved((*rng.normal(0, 0.5, 2), rng.uniform(0.95, 1.3), 0)),
                *[pose.moved((beside.real, beside.imag, rng.normal(0, 0.2), 0))] * picture.complete,
            ]
        boxes += [(picture.pyramid, Mark(p, False)) for p in poses if _is_no_face(p, picture)]
    return boxes


def _false_proposals(pictures: list[Marked], rng: Random) -> list[tuple[Pyramid, Mark]]:
    """What the first look wrongly proposes in each picture, upright and turned."""
    boxes = []
    for picture in (picture for picture in pictures if picture.complete):
        gray = picture.pyramid.level(1)[0]
        for quarters in range(4):
            turned = gray.rotate(90 * quarters, expand=True)
            # FDDB leaves small faces unmarked, which only its turned copies are free of.
            least = 15 if picture.marks and not quarters else rng.uniform(9, 18)
            least *= max(1, max(gray.size) / 500)
            for _, pose in propose(Pyramid(turned), least, -2)[:25]:
                back = pose.rescaled(1j**quarters, complex(*turned.size) / 2)
                back = back.rescaled(1, -complex(*gray.size) / 2)
                if _is_no_face(back, picture):
                    boxes.append((picture.pyramid, Mark(back, False)))
    print(f"  {len(boxes)} false proposals", flush=True)
    return boxes


def _is_no_face(pose: Pose, picture: Marked) -> bool:
    for mark in picture.marks:
        x, y, scale, turn = mark.pose.step_to(pose)
        if (
            math.hypot(x, y) < max(1, math.exp(scale) * 0.7)
            and abs(scale) < 0.8
            and abs(turn) < 1.25
        ):
            return False
    return True
