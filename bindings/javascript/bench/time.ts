// Times the package on the .spv files that are named. Prints each job and its milliseconds.
import { readFileSync } from "node:fs";

import * as sprig from "sprig";

const ROUNDS = 5;

function timeJob(name: string, job: (module: Buffer) => unknown, modules: Buffer[]): void {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    for (const module of modules) job(module);
    return performance.now() - start;
  });
  console.log(`${name}\t${times.sort((left, right) => left - right)[ROUNDS >> 1]}`);
}

const binaries = process.argv.slice(2).map((name) => readFileSync(name));
const listAssembly = (binary: Buffer) => sprig.disassemble(binary, { form: "spvasm" });
timeJob("Optimize", sprig.optimize, binaries);
timeJob("Validate", sprig.validate, binaries);
timeJob("Binary to Khronos assembly", listAssembly, binaries);
timeJob(
  "Khronos assembly to binary",
  sprig.assemble,
  binaries.map((each) => Buffer.from(listAssembly(each))),
);
timeJob("Binary to text", sprig.disassemble, binaries);
timeJob(
  "Text to binary",
  sprig.assemble,
  binaries.map((each) => Buffer.from(sprig.disassemble(each))),
);
