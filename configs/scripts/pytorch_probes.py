"""Looks at an installed PyTorch, one probe a process. probing.py says how."""

import argparse
import os
from typing import Any

from probing import ProbeError, node_gpus, parser_for, run


def probe_import(torch: Any, options: argparse.Namespace) -> str:
    found = f"PyTorch {torch.__version__} from {torch.__file__}"
    is_installed_one = os.path.realpath(torch.__file__).startswith(os.path.realpath(options.root) + os.sep)
    if str(torch.__version__).split("+")[0] != options.version.split("+")[0] or not is_installed_one:
        raise ProbeError(f"imported {found}, not {options.version} from {options.root}")
    return found


def probe_linear_algebra(torch: Any, _options: argparse.Namespace) -> str:
    """A BLAS with another calling convention links, and then gives wrong values in single precision."""
    if not torch._C.has_lapack:
        raise ProbeError("it was built without LAPACK; CMake did not find the toolchain's")
    for kind, tolerance in ((torch.float32, 1e-3), (torch.float64, 1e-9)):
        matrix = torch.rand(96, 96, dtype=kind) + 96 * torch.eye(96, dtype=kind)
        results = {
            "dot": (matrix[0].dot(matrix[1]), (matrix[0] * matrix[1]).sum()),
            "matmul": (matrix @ matrix, (matrix.unsqueeze(2) * matrix.unsqueeze(0)).sum(1)),
            "inverse": (matrix.inverse() @ matrix, torch.eye(96, dtype=kind)),
        }
        for name, (found, right) in results.items():
            if not torch.allclose(found, right, rtol=tolerance, atol=tolerance):
                raise ProbeError(f"{name} is wrong for {kind}, by {float((found - right).abs().max()):.3g}")
    return "dot, matmul and inverse are right in both precisions"


def train(torch: Any, device: str) -> str:
    """A convolution and a linear layer learn the mean of an image."""
    layers = torch.nn.Conv2d(1, 4, 3), torch.nn.Flatten(), torch.nn.Linear(16, 1)
    model = torch.nn.Sequential(*layers).to(device)
    images = torch.randn(64, 1, 4, 4).to(device)
    wanted = images.mean((2, 3))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    losses = []
    for _ in range(100):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(images), wanted)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    found = f"on {device} the loss went from {losses[0]:.2g} to {losses[-1]:.2g}"
    if not losses[-1] < losses[0] / 10:
        raise ProbeError(found)
    return found


def probe_thread_count(torch: Any, _options: argparse.Namespace) -> str:
    cores = int(os.environ.get("BLOCKSMITH_CORES") or len(os.sched_getaffinity(0)))
    found = f"threads: {torch.get_num_threads()}, cores: {cores}"
    if torch.get_num_threads() > cores:
        raise ProbeError(found + "; set OMP_NUM_THREADS")
    return found


def probe_gpu_count(torch: Any, options: argparse.Namespace) -> str:
    expected, seen = node_gpus(options), torch.cuda.device_count()
    found = f"PyTorch sees {seen} of the node's {expected} GPUs"
    if seen != expected:
        raise ProbeError(found)
    return found


def probe_gpu_training(torch: Any, options: argparse.Namespace) -> str:
    """On each, since a node's GPUs may differ, and the build may have no kernels for one."""
    return "; ".join(train(torch, f"cuda:{index}") for index in range(node_gpus(options)))


PROBES = {
    "import": probe_import,
    "linear-algebra": probe_linear_algebra,
    "training": lambda torch, _options: train(torch, "cpu"),
    "thread-count": probe_thread_count,
    "gpu-count": probe_gpu_count,
    "gpu-training": probe_gpu_training,
}


def probe(options: argparse.Namespace) -> str:
    if options.probe.startswith("gpu-"):
        node_gpus(options)
    import torch

    torch.manual_seed(0)
    return PROBES[options.probe](torch, options)


if __name__ == "__main__":
    run(lambda: probe(parser_for(PROBES, __doc__).parse_args()))
