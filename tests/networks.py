"""Small face networks for the tests, built here and run by the real ONNX Runtime."""

from functools import cache

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from sklearn.linear_model import Ridge
from support import PEOPLE, STRANGERS, face

from eigenfaces.core.recipe import Recipe
from eigenfaces.features.network import USUAL_FRAME, cut_for_network
from eigenfaces.finding.finder import find
from eigenfaces.inputs.photos import read


@cache
def _layer(length, side):
    """A linear map from pooled pixels (-1 to 1) to a direction for each person of the samples."""
    photos = [(n, face(person, k)) for n, person in enumerate(PEOPLE) for k in range(1, 11)]
    photos += [(10 + n, Image.open(file)) for n, file in enumerate(STRANGERS)]
    pictures = [read(image) for _, image in photos]
    pairs = zip(pictures, find(pictures, Recipe()), strict=True)
    pixels = (
        np.array([cut_for_network(p, f[0], (side, side), USUAL_FRAME) for p, f in pairs]) / 127.5
        - 1
    )
    pooled = np.concatenate([pixels, pixels[..., ::-1]]).reshape(-1, side // 4, 4, side // 4, 4)
    targets = np.random.default_rng(length).normal(size=(13, length))[[n for n, _ in photos] * 2]
    ridge = Ridge(0.3).fit(pooled.mean(axis=(2, 4)).reshape(len(targets), -1), targets)
    return ridge.coef_.T.astype(np.float32), ridge.intercept_.astype(np.float32)


def build(
    path, *, last=False, batch="n", length=64, side=112, pixels=(-1, 1), offset=0, layer=None
):
    """`last` puts the channels last, `pixels` is its input range, `offset` shifts its output."""
    pytest.importorskip("onnxruntime")
    weights, bias = layer or _layer(length, side)
    low, high = pixels
    constants = {
        "gain": np.float32(2 / (high - low)),
        "shift": np.float32(-1 - 2 * low / (high - low)),
        "least": np.float32(-1),
        "most": np.float32(1),
        "weights": weights,
        "bias": bias + np.float32(offset),
    }
    steps = [
        ("Transpose", [], {"perm": [0, 3, 1, 2] if last else [0, 1, 2, 3]}),
        ("Mul", ["gain"], {}),
        ("Add", ["shift"], {}),
        ("Clip", ["least", "most"], {}),
        ("ReduceMean", [], {"axes": [1]}),
        ("AveragePool", [], {"kernel_shape": [4, 4], "strides": [4, 4]}),
        ("Flatten", [], {}),
        ("Gemm", ["weights", "bias"], {}),
    ]
    nodes = [
        helper.make_node(kind, [f"v{n}", *others], [f"v{n + 1}"], **settings)
        for n, (kind, others, settings) in enumerate(steps)
    ]
    shape = [batch, side, side, 3] if last else [batch, 3, side, side]
    graph = helper.make_graph(
        nodes,
        "faces",
        [helper.make_tensor_value_info("v0", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(f"v{len(steps)}", TensorProto.FLOAT, [batch, len(bias)])],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, str(path))
    return path
