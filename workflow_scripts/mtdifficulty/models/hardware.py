"""Where a model runs, and in which precision."""

import ctypes
import gc
import os
import platform
from dataclasses import dataclass
from pathlib import Path

import torch

from mtdifficulty import UserError
from mtdifficulty.models.operators import cpu_has_bf16


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool

    @property
    def precision(self) -> str:
        return "bf16" if self.bf16 else "fp32"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)


def set_up(device: str, precision: str, threads: int, output: Path | None = None) -> Hardware:
    """Resolves the `device` and `precision` settings, and prepares this process for them.

    A job gives its `output`, so that `auto` means the same in all jobs of its study.
    """
    torch.set_num_threads(threads)
    gc.freeze()  # otherwise every garbage collection scans the objects of PyTorch's import
    if device == "cuda" or (device == "auto" and torch.cuda.is_available()):
        _set_up_gpu()
        chosen, has_bf16 = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        _set_up_cpu()
        chosen, has_bf16 = "cpu", cpu_has_bf16()
    if precision == "auto":
        precision = "bf16" if has_bf16 else "fp32"
        if output is not None:
            # Imported here, since the GPU self-check runs without the packages that read a study.
            from mtdifficulty.models.precision import study_precision

            precision = study_precision(precision, output)
    return Hardware(torch.device(chosen), precision == "bf16")


def _set_up_gpu() -> None:
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS is deterministic only with this
    try:
        torch.ones(1, device="cuda").add(1).item()
    except (RuntimeError, AssertionError) as error:
        raise UserError(
            f"This job cannot use a GPU: {error}\nCheck the partition and that PyTorch ({torch.__version__}) "
            "is a CUDA build for this driver, or set 'device: cpu' in the config."
        ) from error
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def _set_up_cpu() -> None:
    # oneDNN compiles a kernel for each batch shape, and by default forgets them before the next epoch.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Keep freed memory: otherwise every large tensor costs a round of page faults.
        trim_threshold, mmap_threshold, fast_bins = -1, -3, 1
        # And no fast bins, which every large allocation would stop to merge.
        for option, value in (trim_threshold, 1 << 30), (mmap_threshold, 1 << 30), (fast_bins, 0):
            ctypes.CDLL(None).mallopt(option, value)
