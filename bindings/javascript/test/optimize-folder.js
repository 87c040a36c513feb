// Optimizes shaders into a folder: node optimize-folder.js OUTPUT INPUT...
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { optimize } from "sprig";

const [folder, ...paths] = process.argv.slice(2);
for (const path of paths) {
  writeFileSync(join(folder, basename(path)), optimize(readFileSync(path), { name: path }));
}
