"""How sprig's text spells what the Khronos grammar names, where the two differ."""

import re

VENDOR_SUFFIX = re.compile(r"(.+?)(KHR|EXT|NV|AMDX|AMD|INTEL|ALTERA|ARM|QCOM|GOOGLE|VALVE)")
KEEPS_ITS_SUFFIX = {"GroupNonUniformRotateKHR"}

# The grammar file, the name that a module imports it by, and the prefix of its ops in text.
EXTENDED_SETS = [
    ("glsl.std.450", "GLSL.std.450", "GL"),
    ("opencl.std.100", "OpenCL.std", "CL"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenCL.DebugInfo.100", "CLDebugInfo"),
    ("nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.100", "Shader"),
    ("nonsemantic.debugprintf", "NonSemantic.DebugPrintf", "Printf"),
    ("nonsemantic.debugbreak", "NonSemantic.DebugBreak", "Break"),
    ("nonsemantic.clspvreflection", "NonSemantic.ClspvReflection.7", "Clspv"),
    ("nonsemantic.vkspreflection", "NonSemantic.VkspReflection.4", "Vksp"),
    ("spv-amd-gcn-shader", "SPV_AMD_gcn_shader", "GCN"),
    ("spv-amd-shader-ballot", "SPV_AMD_shader_ballot", "Ballot"),
    ("spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax", "Trinary"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
        "Vertex",
    ),
    ("tosa.001000.1", "TOSA.001000.1", "Tosa"),
    ("arm.motion-engine.100", "Arm.MotionEngine.100", "MotionEngine"),
]

# Enumerants that MLIR prints under another name. Both names are read.
ENUMERANTS = {
    "Dim": {"1D": "Dim1D", "2D": "Dim2D", "3D": "Dim3D"},
    "CooperativeMatrixReduce": {"2x2": "Block2x2"},
    "MemorySemantics": {"Relaxed": "None"},
    "ExecutionMode": {
        "DerivativeGroupQuadsKHR": "DerivativeGroupQuadsNV",
        "DerivativeGroupLinearKHR": "DerivativeGroupLinearNV",
    },
    "GroupOperation": {
        "PartitionedReduceEXT": "PartitionedReduceNV",
        "PartitionedInclusiveScanEXT": "PartitionedInclusiveScanNV",
        "PartitionedExclusiveScanEXT": "PartitionedExclusiveScanNV",
    },
    "Capability": {
        "ComputeDerivativeGroupQuadsKHR": "ComputeDerivativeGroupQuadsNV",
        "ComputeDerivativeGroupLinearKHR": "ComputeDerivativeGroupLinearNV",
        "GroupNonUniformPartitionedEXT": "GroupNonUniformPartitionedNV",
        "UniformAndStorageBuffer16BitAccess": "StorageUniform16",
        "LongCompositesINTEL": "LongConstantCompositeINTEL",
        "StorageTensorArrayDynamicIndexingARM": "StorageTensorArrayDynamicIndexingEXT",
        "StorageTensorArrayNonUniformIndexingARM": "StorageTensorArrayNonUniformIndexingEXT",
        "BFloat16ConversionINTEL": "Bfloat16ConversionINTEL",
        "BlockingPipesALTERA": "BlockingPipesALTERA",
    },
    "LoadCacheControl": {
        "UncachedINTEL": "Uncached",
        "CachedINTEL": "Cached",
        "StreamingINTEL": "Streaming",
        "InvalidateAfterReadINTEL": "InvalidateAfterR",
        "ConstCachedINTEL": "ConstCached",
    },
    "StoreCacheControl": {
        "UncachedINTEL": "Uncached",
        "WriteThroughINTEL": "WriteThrough",
        "WriteBackINTEL": "WriteBack",
        "StreamingINTEL": "Streaming",
    },
    "CooperativeMatrixOperands": {
        "NoneKHR": "None",
        "MatrixASignedComponentsKHR": "ASigned",
        "MatrixBSignedComponentsKHR": "BSigned",
        "MatrixCSignedComponentsKHR": "CSigned",
        "MatrixResultSignedComponentsKHR": "ResultSigned",
        "SaturatingAccumulationKHR": "AccSat",
    },
    "CooperativeMatrixLayout": {"RowMajorKHR": "RowMajor", "ColumnMajorKHR": "ColumnMajor"},
    "CooperativeMatrixUse": {
        "MatrixAKHR": "MatrixA",
        "MatrixBKHR": "MatrixB",
        "MatrixAccumulatorKHR": "MatrixAcc",
    },
}

# The word after `#spirv.` in an enum attribute, where it is not the kind's name in snake case.
KIND_ATTRIBUTES = {
    "FPFastMathMode": "fastmath_mode",
    "FPEncoding": "f_p_encoding",
    "CooperativeMatrixOperands": "cooperative_matrix_operands_khr",
    "CooperativeMatrixLayout": "coop_matrix_layout_khr",
    "CooperativeMatrixUse": "coop_matrix_use_khr",
    "Extension": "ext",
}

# Enums that only the text has. Values count from zero.
TEXT_KINDS = {
    "ImageDepthInfo": "NoDepth IsDepth DepthUnknown",
    "ImageArrayedInfo": "NonArrayed Arrayed",
    "ImageSamplingInfo": "SingleSampled MultiSampled",
    "ImageSamplerUseInfo": "SamplerUnknown NeedSampler NoSampler",
    "Version": "v1.0 v1.1 v1.2 v1.3 v1.4 v1.5 v1.6",
    "Vendor": "Unknown AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader",
    "DeviceType": "Unknown Other IntegratedGPU DiscreteGPU CPU",
    "ClientAPI": "Unknown Metal OpenCL Vulkan WebGPU",
}

# Extensions that add no opcode or enumerant, so that the grammar never names them.
SILENT_EXTENSIONS = [
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_INTEL_long_constant_composite",
    "SPV_KHR_non_semantic_info",
]


def op_name(khronos_name: str) -> str:
    """`AssumeTrueKHR` is `KHR.AssumeTrue`."""
    match = VENDOR_SUFFIX.fullmatch(khronos_name)
    if not match or khronos_name in KEEPS_ITS_SUFFIX:
        return khronos_name
    return f"{match[2]}.{match[1]}"


def enumerant_name(kind: str, name: str, aliases: list[str]) -> str:
    """MLIR still prints the INTEL name of whatever has since been renamed."""
    older = [alias for alias in aliases if alias.endswith("INTEL")]
    return ENUMERANTS.get(kind, {}).get(name, older[0] if older else name)


def snake_case(name: str) -> str:
    """`FPRoundingMode` is `fp_rounding_mode`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
