// All the work on a module happens here, so that none of it holds the page up.
import * as sprig from "sprig";

import type { Launch, NumberType, Reply, Request, View } from "./messages.js";

const MOST_DRAWN_BLOCKS = 600;
const MOST_STEPS = 200_000_000;
const arrays = { f32: Float32Array, u32: Uint32Array, i32: Int32Array, f64: Float64Array };

function countInstructions(binary: Uint8Array): number {
  const listing = sprig.disassemble(binary, { form: "spvasm" });
  return listing.split("\n").filter((line) => /^\s*(%\S+ = )?Op/.test(line)).length;
}

function showOptimized(binary: Uint8Array, { targetEnv }: Request): Partial<Reply> {
  const optimized = sprig.optimize(binary, { targetEnv });
  const [before, after] = [binary, optimized].map(countInstructions);
  return {
    summary: `-O: ${before} → ${after} instructions, ${binary.length} → ${optimized.length} bytes`,
    text: sprig.diff(binary, optimized) || "; Nothing changes.",
  };
}

async function showGraph(binary: Uint8Array): Promise<Partial<Reply>> {
  const graph = sprig.describe(binary, { form: "graph" });
  const blocks = graph.match(/^ +\w+ \[label=/gm)?.length ?? 0;
  if (blocks > MOST_DRAWN_BLOCKS) {
    return {
      summary: `${blocks} blocks are too many to draw here. This is the graph for Graphviz.`,
      text: graph,
    };
  }
  const graphviz = await (await import("@viz-js/viz")).instance();
  const style = {
    graphAttributes: { bgcolor: "transparent", fontname: "Courier" },
    nodeAttributes: { fontsize: 10 },
    edgeAttributes: { fontsize: 10, fontname: "Courier" },
  };
  return { svg: graphviz.renderString(graph, { format: "svg", ...style }) };
}

interface Shape {
  kind: string;
  size: number;
  element?: Shape;
  struct?: number;
}

interface Variable {
  name: string;
  role: string;
  type: Shape;
}

type Reflection = {
  variables: Variable[];
  entry_points: { parameters: Variable[] }[];
  structs: { members: { type: Shape }[] }[];
};

function firstNumberIn(module: Reflection, { kind, size, element, struct }: Shape): NumberType {
  const part = element ?? module.structs[struct ?? -1]?.members[0]?.type;
  if (part && kind !== "pointer") return firstNumberIn(module, part);
  if (kind === "float") return size === 8 ? "f64" : "f32";
  return kind === "signed" ? "i32" : "u32";
}

function parametersOf(binary: Uint8Array): Reply["parameters"] {
  const module = sprig.reflect(binary) as Reflection;
  const own = module.entry_points[0]?.parameters ?? [];
  const buffers = module.variables.filter(({ role }) =>
    /^(storage buffer|uniform buffer|push constants)$/.test(role),
  );
  return (own.length > 0 ? own : buffers).map(({ name, type }, index) => ({
    name: name || String(index),
    type: firstNumberIn(module, type),
  }));
}

function parseNumbers(name: string, type: NumberType, text: string) {
  const words = text.split(/[\s,]+/).filter(Boolean);
  const buffer = new arrays[type](words.map(Number));
  const wrong = words.find((word, index) =>
    type[0] === "f" ? Number.isNaN(Number(word)) : buffer[index] !== Number(word),
  );
  if (wrong) throw new Error(`${name}: "${wrong}" is no ${type}`);
  return buffer;
}

/** With the fewest digits that read back as the same number of that type. */
function spell(number: number, type: NumberType): number {
  for (let digits = 1; type === "f32" && digits < 10; digits++) {
    const short = Number(number.toPrecision(digits));
    if (Math.fround(short) === number) return short;
  }
  return number;
}

function launchKernel(binary: Uint8Array, { groups, buffers }: Launch): string {
  const data = buffers.map(({ name, type, numbers }) => parseNumbers(name, type, numbers));
  const printed = sprig.run(binary, data, { groups, maxSteps: MOST_STEPS });
  const lines = buffers.map(
    ({ name, type }, index) =>
      `${name}: ${Array.from(data[index] ?? [], (number) => spell(number, type)).join(" ")}`,
  );
  return printed + lines.join("\n");
}

const views: Record<
  View,
  (binary: Uint8Array, request: Request) => Partial<Reply> | Promise<Partial<Reply>>
> = {
  assembly: (binary) => ({ text: sprig.disassemble(binary, { form: "spvasm" }) }),
  text: (binary) => ({ text: sprig.disassemble(binary) }),
  optimized: showOptimized,
  interface: (binary) => ({ text: sprig.describe(binary) }),
  graph: showGraph,
  run: (binary, { launch }) => ({
    parameters: parametersOf(binary),
    text: launch ? launchKernel(binary, launch) : "",
  }),
};

function textOf(bytes: ArrayBuffer): string {
  const magic = bytes.byteLength >= 4 ? new DataView(bytes).getUint32(0) : 0;
  if (magic !== 0x07230203 && magic !== 0x03022307) return new TextDecoder().decode(bytes);
  try {
    return sprig.disassemble(bytes, { name: "file" });
  } catch {
    // Assembly can show a binary that text cannot, and its errors then get a place in the editor.
    return sprig.disassemble(bytes, { name: "file", form: "spvasm" });
  }
}

async function answer(request: Request): Promise<Reply> {
  const reply: Reply = { status: "", diagnostics: [] };
  try {
    const source =
      typeof request.source === "string" ? request.source : (reply.source = textOf(request.source));
    reply.binary = sprig.assemble(source, { name: "input", targetEnv: request.targetEnv });
    reply.status = `Valid, ${reply.binary.length} bytes`;
    return { ...reply, ...(await views[request.view](reply.binary, request)) };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (reply.binary) return { ...reply, text: message };
    return {
      ...reply,
      status: message,
      diagnostics: error instanceof sprig.SprigError ? error.diagnostics : [],
    };
  }
}

onmessage = async ({ data }: MessageEvent<Request>) => postMessage(await answer(data));
// Messages that come while the library loads would be lost, so the page waits for this one.
postMessage(null);
