import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as sprig from "sprig";

const example = (name) =>
  readFileSync(new URL(`../playground/examples/${name}`, import.meta.url), "utf8");
const scale = example("scale.mlir");

test("each form leads to the same binary", () => {
  const binary = sprig.assemble(scale);
  assert.deepEqual(sprig.assemble(sprig.disassemble(binary)), binary);
  assert.deepEqual(sprig.assemble(new Uint32Array(binary.buffer)), binary);
  assert.equal(sprig.diff(sprig.disassemble(binary, { form: "spvasm" }), binary), "");
});

test("an error has its place", () => {
  assert.throws(
    () => sprig.assemble(scale.replace("FMul", "FMull"), { name: "é.mlir" }),
    (error) => {
      assert.ok(error instanceof sprig.SprigError);
      const { file, line, column } = error.diagnostics[0];
      assert.deepEqual({ file, line, column }, { file: "é.mlir", line: 19, column: 12 });
      return true;
    },
  );
});

test("validation takes an environment and flags", () => {
  sprig.validate(scale, { targetEnv: "vulkan1.1", allow: ["scalar-block-layout"] });
  assert.throws(() => sprig.validate(scale, { targetEnv: "vulkan1.0" }), /1\.3/);
  assert.throws(() => sprig.validate(scale, { allow: ["anything"] }), /no flag 'anything'/);
});

test("an optimized kernel is smaller, and computes the same", () => {
  const plain = sprig.assemble(example("collatz.mlir"));
  const optimized = sprig.optimize(plain);
  assert.ok(optimized.length < plain.length);
  for (const binary of [plain, optimized]) {
    const numbers = new Uint32Array([0, 1, 6, 27]).subarray(1);
    sprig.run(binary, { numbers }, { groups: 3 });
    assert.deepEqual([...numbers], [0, 8, 111]);
  }
});

test("the device's checks throw", () => {
  assert.throws(() => sprig.run(scale, [new Float32Array(2)], { groups: 3 }), sprig.SprigError);
});

test("numbers of another type are refused", () => {
  assert.throws(() => sprig.run(scale, [new Float64Array(2)]), /no 64-bit floats/);
  assert.throws(() => sprig.run(scale, [new Int32Array(2)]), /no 32-bit integers/);
});

test("linking keeps both entry points", () => {
  const linked = sprig.reflect(sprig.link([scale, example("collatz.mlir")]));
  assert.deepEqual(
    linked.entry_points.map(({ name }) => name),
    ["scale", "main"],
  );
});
