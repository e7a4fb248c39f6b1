"""The detector's networks in torch, which only fitting needs."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from eigenfaces.arrays import Array
from eigenfaces.finding.network import QUIET, TONE, Layer


class Network(nn.Module):
    """What `finding.network.run` computes, with batch normalization that export folds away."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        super().__init__()
        torch.manual_seed(0)
        torch.set_num_threads(1)  # so that the result does not depend on the number of cores
        torch.set_flush_denormal(True)
        inputs = [1, *(layer.channels for layer in layers)]
        self.layers = nn.ModuleList(
            nn.Conv2d(before, layer.channels, layer.side, layer.stride, layer.padding)
            for before, layer in zip(inputs, layers, strict=False)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(layer.channels) for layer in layers[1:-1])
        self.layers[-1].weight.data *= 0.1
        self.to(memory_format=torch.channels_last)

    def forward(self, grays: Array) -> torch.Tensor:
        first, *hidden, last = self.layers
        values = torch.from_numpy(TONE[grays])[..., None].permute(0, 3, 1, 2)
        values = nn.functional.conv2d(values, self._filters(), None, first.stride, first.padding)
        values = values.permute(0, 2, 3, 1)
        values = nn.functional.rms_norm(values, values.shape[-1:], eps=QUIET) + first.bias
        values = values.relu_().permute(0, 3, 1, 2)
        for layer, norm in zip(hidden, self.norms, strict=True):
            values = norm(layer(values)).relu_()
        return last(values).permute(0, 2, 3, 1)

    def _filters(self) -> torch.Tensor:
        """The first layer's, with mean zero, so that they are blind to brightness."""
        weight = self.layers[0].weight
        return weight - weight.mean((2, 3), keepdim=True)

    def export(self) -> dict[str, Array]:
        self.eval()
        first, *hidden, last = self.layers
        later = [*map(fuse_conv_bn_eval, hidden, self.norms), last]
        pairs = [(self._filters(), first.bias), *((layer.weight, layer.bias) for layer in later)]
        matrices = (torch.vstack([w.permute(2, 3, 1, 0).flatten(0, 2), b]) for w, b in pairs)
        return {str(n): matrix.detach().numpy() for n, matrix in enumerate(matrices)}


def descend(network: Network, loss_of: Callable[[int], torch.Tensor], steps: int) -> None:
    """AdamW, with a rate that rises for a twentieth of the steps and then falls to nothing."""
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, steps, pct_start=0.05)
    losses, start = [], time.monotonic()
    for step in range(steps):
        loss = loss_of(step)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if (step + 1) % (steps // 20) == 0:
            recent, seconds = np.mean(losses[-steps // 20 :]), time.monotonic() - start
            print(f"  step {step + 1}: loss {recent:.4f} after {seconds:.0f} s", flush=True)
