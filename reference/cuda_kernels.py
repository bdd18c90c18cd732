"""Writes the types that ONNX Runtime's CUDA kernels take, for the operators that our graphs are built from.

The list is the kernel registry of the onnxruntime-gpu wheel. That can be read only once the CUDA provider has started,
so it is started on the scorer's stand-in for NVIDIA's libraries. Needs pip and a C compiler, and no GPU.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OPSETS = {"": 17, "com.microsoft": 1}
OPERATORS = {
    "": "Add Cast Concat Cos Div Gather LayerNormalization MatMul Mul Pad Relu Reshape Sigmoid "
    "SimplifiedLayerNormalization Sin Slice Squeeze Sub Tanh Transpose Unsqueeze",
    "com.microsoft": "BiasGelu FastGelu FusedMatMul MultiHeadAttention RotaryEmbedding SkipLayerNormalization",
}
TYPE_NAMES = {"float": "float32", "double": "float64"}
LIBRARIES = (
    "cuda.so.1 cudart.so.13 cublas.so.13 cublasLt.so.13 curand.so.10 cudnn.so.9 nvinfer.so.10 nvonnxparser.so.10"
)


def types_of(parameter: Any, kernel: Any) -> str:
    """A kernel may narrow the types that the operator's schema allows for an input or output."""
    names = (
        re.sub(r"tensor\((\w+)\)", r"\1", name)
        for name in kernel.type_constraints.get(parameter.typeStr, parameter.types)
    )
    return " ".join(sorted(TYPE_NAMES.get(name, name) for name in names if "(" not in name))


def read_registry() -> dict[str, Any]:
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as native

    schemas, kernels = native.get_all_operator_schema(), native.get_all_opkernel_def()
    found: dict[str, list[dict[str, Any]]] = {}
    for domain, names in OPERATORS.items():
        for name in names.split():
            versions = [
                s for s in schemas if (s.domain, s.name) == (domain, name) and s.since_version <= OPSETS[domain]
            ]
            schema = max(versions, key=lambda s: s.since_version)
            signatures = {
                (*(types_of(p, k) for p in schema.inputs), types_of(schema.outputs[0], k))
                for k in kernels
                if (k.provider, k.domain, k.op_name) == ("CUDAExecutionProvider", domain, name)
                and k.version_range[0] <= schema.since_version <= k.version_range[1]
            }
            found[name] = [{"inputs": s[:-1], "output": s[-1]} for s in sorted(signatures)]
    return {"version": onnxruntime.__version__, "kernels": found}


def main() -> None:
    version = re.findall(r'const Version = "(.+)"', (ROOT / "internal/scorer/neural/ortlib/release.go").read_text())[0]
    with tempfile.TemporaryDirectory() as folder:
        install = ["install", "--quiet", "--no-deps", "--no-compile", "--target", folder, f"onnxruntime-gpu=={version}"]
        subprocess.run(["pip", *install], check=True)
        stand_in = Path(folder, "stand_in.so")
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", stand_in, ROOT / "internal/scorer/neural/testdata/cuda_stand_in.c"],
            check=True,
        )
        for name in LIBRARIES.split():
            Path(folder, f"lib{name}").symlink_to(stand_in)
        environment = os.environ | {"PYTHONPATH": folder, "LD_LIBRARY_PATH": folder, "ORT_DISABLE_TELEMETRY": "1"}
        listed = subprocess.run(
            [sys.executable, __file__, "--read"], env=environment, check=True, stdout=subprocess.PIPE
        ).stdout
    (ROOT / "internal/model/testdata/cuda_kernels.json").write_bytes(listed)


if __name__ == "__main__":
    if "--read" in sys.argv:
        print(
            json.dumps(read_registry())
            .replace('{"inputs"', '\n  {"inputs"')
            .replace("}], ", "}],\n")
            .replace(" \n", "\n")
        )
    else:
        main()
