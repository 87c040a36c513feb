"""The installed package. scripts/check_bindings.py installs it and runs these."""

import pickle
import subprocess
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sprig
from sprig.build import Builder
from sprig.spirv import BuiltIn, ExecutionMode, ExecutionModel

ROOT = Path(__file__).parents[2]
SCALE = (ROOT / "examples" / "scale.mlir").read_text()
COLLATZ = (ROOT / "bindings/javascript/playground/examples/collatz.mlir").read_text()


def test_each_form_leads_to_the_same_binary():
    binary = sprig.assemble(SCALE)
    assert sprig.assemble(sprig.disassemble(binary)) == binary
    assert sprig.assemble(np.frombuffer(binary, np.uint32)) == binary
    assert "OpFMul %float" in sprig.disassemble(binary, form="spvasm")
    assert "numbers" not in sprig.disassemble(binary, form="spvasm", strip_debug=True)


def test_an_error_has_its_place_and_crosses_processes():
    with pytest.raises(sprig.Error, match=r"^é.mlir:19:12: error: .*FMull") as caught:
        sprig.assemble(SCALE.replace("FMul", "FMull"), name="é.mlir")
    assert pickle.loads(pickle.dumps(caught.value)).line == 19
    with pytest.raises(sprig.Error) as caught:
        sprig.validate(sprig.assemble(SCALE)[:-8] + bytes(8))
    assert caught.value.word > 5


def test_validation_takes_an_environment_and_flags():
    sprig.validate(SCALE, target_env="vulkan1.1", allow=["scalar-block-layout"])
    with pytest.raises(sprig.Error, match=r"1\.3"):
        sprig.validate(SCALE, target_env="vulkan1.0")
    with pytest.raises(sprig.Error, match="no flag 'anything'"):
        sprig.validate(SCALE, allow=["anything"])


def test_an_optimized_kernel_is_smaller_and_computes_the_same():
    plain = sprig.assemble(COLLATZ)
    optimized = sprig.optimize(plain)
    assert len(optimized) < len(plain)
    for binary in (plain, optimized):
        numbers = np.array([1, 6, 27], np.uint32)
        sprig.run(binary, {"numbers": numbers}, groups=3)
        assert list(numbers) == [0, 8, 111]


def test_any_buffer_serves_and_one_that_is_read_only_stays():
    numbers = array("f", [1, 2])
    frozen = bytes(numbers)
    for buffer in (numbers, frozen):
        sprig.run(SCALE, [buffer], groups=2)
    assert (list(numbers), frozen) == ([2, 4], bytes(array("f", [1, 2])))


def test_bad_arguments_raise():
    with pytest.raises(sprig.Error, match="bounds"):
        sprig.run(SCALE, [np.zeros(2, np.float32)], groups=3)
    with pytest.raises(sprig.Error, match="'other'"):
        sprig.run(SCALE, {"other": np.zeros(2, np.float32)})
    with pytest.raises(ValueError, match="contiguous"):
        sprig.run(SCALE, [np.zeros(4, np.float32)[::2]])


@pytest.mark.parametrize("dtype", [np.float64, np.float16, np.int32, np.int64])
def test_numbers_of_another_type_are_refused(dtype):
    with pytest.raises(sprig.Error, match="has no .*-bit .* in its argument 'numbers'"):
        sprig.run(SCALE, [np.zeros(4, dtype)])


def test_numbers_in_the_other_byte_order_are_refused():
    with pytest.raises(ValueError, match="byte order"):
        sprig.run(SCALE, [np.zeros(4, np.dtype(np.float32).newbyteorder())])


def test_bytes_and_records_are_raw_memory():
    numbers = np.array([1, 2], np.float32)
    sprig.run(SCALE, [numbers.view(np.uint8)], groups=2)
    sprig.run(SCALE, [numbers.view([("x", np.float32), ("y", np.float32)])], groups=2)
    assert list(numbers) == [4, 8]


def test_linking_keeps_both_entry_points():
    linked = sprig.reflect(sprig.link([SCALE, sprig.assemble(COLLATZ)]))
    assert [entry["name"] for entry in linked["entry_points"]] == ["scale", "main"]


def test_a_renamed_entry_point_is_a_warning():
    with pytest.warns(UserWarning, match="'scale'") as caught:
        sprig.link([SCALE, SCALE])
    assert caught[0].filename == __file__


def test_sizes_may_be_numpy_numbers():
    numbers = np.ones(2, np.float32)
    sprig.run(SCALE, [numbers], groups=np.int64(2), max_steps=np.int64(1000))
    sprig.run(SCALE, [numbers], groups=np.array([2, 1]))
    assert list(numbers) == [4, 4]


def test_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(sprig.optimize, [COLLATZ] * 64)) == {sprig.optimize(COLLATZ)}


def test_the_command_line():
    command = [sys.executable, "-m", "sprig", "as", "-", "-o", "-"]
    assert subprocess.check_output(command, input=SCALE.encode()) == sprig.assemble(SCALE)


def test_a_built_kernel_sums_odd_numbers():
    b = Builder()
    u32 = b.TypeInt(32, 0)
    numbers = b.buffer("numbers", 0, 0, b.TypeRuntimeArray(u32))
    count = b.spec_constant("count", 0, b.u32(1))
    with b.function("main") as main:
        ids = b.Load(b.built_in(BuiltIn.GlobalInvocationId, b.TypeVector(u32, 3)))
        slot = b.AccessChain(numbers, b.u32(0), b.CompositeExtract(ids, 0))
        with b.for_(b.u32(0), b.IMul(b.Load(slot), count), b.u32(1)) as index:
            total = b.carried(b.u32(0))
            with b.if_(b.IEqual(b.UMod(index, b.u32(2)), b.u32(1))):
                b.continue_(b.IAdd(total, index))
        with b.if_(b.IEqual(total, b.u32(0))) as choice:
            b.yield_(b.u32(99))
            b.else_()
            b.yield_(total)
        b.Store(slot, choice.value)
    b.entry_point(ExecutionModel.GLCompute, main)
    b.execution_mode(main, ExecutionMode.LocalSize, 3, 1, 1)
    data = np.array([0, 3, 5], np.uint32)
    sprig.run(b.finish(target_env="vulkan1.1"), [data], spec={"count": 2})
    assert list(data) == [99, 9, 25]


def test_a_misuse_of_the_builder_raises_at_once():
    b = Builder()
    with pytest.raises(sprig.Error, match="it needs a bool"), b.function("f"), b.if_(b.u32(1)):
        pytest.fail("the block must not run")
