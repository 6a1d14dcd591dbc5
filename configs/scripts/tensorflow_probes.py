"""Looks at an installed TensorFlow, one probe a process. probing.py says how."""

import argparse
import ctypes
import glob
import importlib
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from probing import CannotRunError, ProbeError, node_gpus, parser_for, run


def tensorflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    # Other jobs may share the GPU.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    return importlib.import_module("tensorflow")


def eager_tensorflow() -> Any:
    module = tensorflow()
    if not hasattr(module, "executing_eagerly") or not module.executing_eagerly():
        raise CannotRunError("this tensorflow does not execute operations eagerly")
    return module


def seen_gpus(tf: Any) -> int:
    return len(tf.config.experimental.list_physical_devices("GPU"))


def is_under(path: str, folder: str) -> bool:
    pairs = [(os.path.abspath(path), os.path.abspath(folder)), (os.path.realpath(path), os.path.realpath(folder))]
    return any(inner.startswith(outer + os.sep) for inner, outer in pairs)


def probe_import(options: argparse.Namespace) -> str:
    tf = tensorflow()
    version, path = getattr(tf, "__version__", "without a version"), getattr(tf, "__file__", None) or "no file"
    found = f"TensorFlow {version} from {path}"
    if version.replace("-", "") != options.version.replace("-", "") or not is_under(path, options.root):
        raise ProbeError(f"imported {found}, not {options.version} from {options.root}")
    return found


def probe_gpu_count(options: argparse.Namespace) -> str:
    expected = node_gpus(options)
    seen = seen_gpus(eager_tensorflow())
    if seen != expected:
        raise ProbeError(f"TensorFlow sees {seen} of the node's {expected} GPUs")
    return f"TensorFlow sees all {seen}"


def probe_gpu_matmul(options: argparse.Namespace) -> str:
    node_gpus(options)
    tf = eager_tensorflow()
    # Soft placement would fall back to the CPU without a word.
    tf.config.set_soft_device_placement(False)
    product = tf.matmul(tf.ones((64, 64), tf.float32), tf.ones((64, 64), tf.float32))
    if "GPU" not in product.device:
        raise ProbeError(f"float32 matmul ran on {product.device}; a build with --config=mkl does that")
    if float(product[0, 0]) != 64:
        raise ProbeError(f"float32 matmul gave {float(product[0, 0])}, not 64")
    return str(product.device)


def convolve(tf: Any, device: str, dtype: Any, with_xla: bool = False) -> None:
    def convolution(image: Any, kernel: Any) -> Any:
        return tf.cast(tf.nn.conv2d(tf.cast(image, dtype), tf.cast(kernel, dtype), 1, "VALID"), tf.float32)

    if with_xla:
        convolution = tf.function(convolution, experimental_compile=True)
    tf.config.set_soft_device_placement(False)
    with tf.device(device):
        result = convolution(tf.ones((1, 8, 8, 8)), tf.ones((2, 2, 8, 8))).numpy()
    if (result != 32).any():
        raise ProbeError(f"the convolution gave {result.min()} to {result.max()}, not 32")


def bfloat16_on(device: str, options: argparse.Namespace) -> str:
    """Runs in a child, since a TensorFlow that cannot name the type to cuDNN aborts."""
    if not options.child:
        command = [sys.executable, "-B", *sys.argv, "--child"]
        status = subprocess.call(command)
        if status < 0:
            raise ProbeError(f"a bfloat16 convolution on {device} ended the process with signal {-status}")
        sys.exit(status)
    tf = eager_tensorflow()
    if device == "/GPU:0" and seen_gpus(tf) == 0:
        raise ProbeError("TensorFlow sees no GPU")
    # Releases without a kernel of their own for it leave it to XLA.
    for with_xla in (False, True):
        try:
            convolve(tf, device, tf.bfloat16, with_xla)
        except (tf.errors.NotFoundError, tf.errors.InvalidArgumentError, tf.errors.UnimplementedError):
            continue
        return f"on {device}" + (", through XLA" if with_xla else "")
    raise CannotRunError(f"this TensorFlow has no bfloat16 convolution for {device}")


def probe_gpu_bfloat16(options: argparse.Namespace) -> str:
    node_gpus(options)
    return bfloat16_on("/GPU:0", options)


def probe_cpu_bfloat16(options: argparse.Namespace) -> str:
    return bfloat16_on("/CPU:0", options)


def probe_cudnn(options: argparse.Namespace) -> str:
    """Needs no GPU. TensorFlow opens cuDNN by its major version, and wants at least the compiled minor one."""
    if not options.cudnn:
        raise CannotRunError("this is no build for CUDA")
    eager_tensorflow()
    compiled = [int(number) for number in re.findall(r"\d+", options.cudnn + ".0")[:2]]
    try:
        library = ctypes.CDLL(f"libcudnn.so.{compiled[0]}")
    except OSError as error:
        raise ProbeError(f"compiled against cuDNN {options.cudnn}, but {error}") from error
    loaded = []
    for part in range(3):
        number = ctypes.c_int()
        library.cudnnGetProperty(part, ctypes.byref(number))
        loaded.append(number.value)
    found = f"compiled against {options.cudnn}, loaded {'.'.join(map(str, loaded))}"
    if loaded[0] != compiled[0] or loaded[1] < compiled[1]:
        raise ProbeError(found)
    return found


def fit_a_line(tf: Any, device: str) -> float:
    with tf.device(device):
        inputs = tf.ones((16, 4))
        weights = tf.Variable(tf.zeros((4, 1)))
        for _ in range(30):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(tf.matmul(inputs, weights) - 1))
            weights.assign_sub(0.05 * tape.gradient(loss, weights))
    return float(loss)


def probe_threaded_training(_options: argparse.Namespace) -> str:
    tf = eager_tensorflow()
    devices = ["/CPU:0"] + [f"/GPU:{index}" for index in range(seen_gpus(tf))]
    for device in devices:
        pool = ThreadPoolExecutor(4)
        for training in [pool.submit(fit_a_line, tf, device) for _ in range(4)]:
            if not training.result(timeout=600) < 1e-3:
                raise ProbeError(f"training on {device} did not converge")
    return "4 threads on " + ", ".join(devices)


def thread_ticks() -> "dict[str, int]":
    ticks = {}
    for path in glob.glob("/proc/self/task/*/stat"):
        try:
            with open(path) as file:
                ticks[path] = int(file.read().rpartition(")")[2].split()[11])
        except OSError:
            continue  # the thread has ended
    return ticks


def probe_thread_count(_options: argparse.Namespace) -> str:
    """TensorFlow keeps many idle threads, so only those that compute are counted."""
    tf = eager_tensorflow()
    cores = int(os.environ.get("BLOCKSMITH_CORES") or len(os.sched_getaffinity(0)))
    with tf.device("/CPU:0"):
        matrix = tf.ones((1536, 1536))
        tf.matmul(matrix, matrix)
        before, start = thread_ticks(), time.process_time()
        while time.process_time() - start < max(1, cores / 4):
            tf.matmul(matrix, matrix)
    spent = [ticks - before.get(thread, 0) for thread, ticks in thread_ticks().items()]
    busy = sum(1 for ticks in spent if ticks * 10 > max(spent))
    found = f"computing threads: {busy}, cores: {cores}"
    # The thread that calls may work beside the pool.
    if busy > cores + 1:
        raise ProbeError(found + "; set module_thread_limits, or TF_NUM_INTRAOP_THREADS and OMP_NUM_THREADS")
    return found


PROBES = {
    "import": probe_import,
    "gpu-count": probe_gpu_count,
    "gpu-matmul": probe_gpu_matmul,
    "gpu-bfloat16": probe_gpu_bfloat16,
    "cpu-bfloat16": probe_cpu_bfloat16,
    "cudnn": probe_cudnn,
    "threaded-training": probe_threaded_training,
    "thread-count": probe_thread_count,
}


def main() -> None:
    parser = parser_for(PROBES, __doc__)
    parser.add_argument("--cudnn", help="the version of cuDNN that it was compiled against")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    run(lambda: PROBES[options.probe](options))


if __name__ == "__main__":
    main()
