// Assemble, disassemble, validate, optimize, link, reflect on and run SPIR-V. Bad input throws a
// SprigError.
import { decoder, type Option, perform, type Source } from "./call.js";

export { type Diagnostic, type Source, SprigError } from "./call.js";

export interface SourceOptions {
  /** What errors call the source. */
  name?: string;
}

export interface TargetOptions {
  /** Such as "vulkan1.3". */
  targetEnv?: string;
  /** spirv-val's flags, without their dashes. */
  allow?: readonly string[];
}

export interface WriteOptions extends SourceOptions, TargetOptions {
  stripDebug?: boolean;
}

/** Values of specialization constants, by name or id. */
export type Specialization = Record<string, number | bigint | boolean>;

export interface RunOptions extends SourceOptions {
  groups?: number | readonly number[];
  groupSize?: number | readonly number[];
  entry?: string;
  spec?: Specialization;
  subgroupSize?: number;
  maxSteps?: number;
  /** False skips the checks for races, barriers and uninitialized values. Bounds are always checked. */
  checks?: boolean;
}

function single(source: Source, { name = "<input>" }: SourceOptions): [string, Source][] {
  return [[name, source]];
}

function writing({ targetEnv, allow, stripDebug }: WriteOptions): Record<string, Option> {
  return { target_env: targetEnv, allow, strip_debug: stripDebug };
}

function settings(spec: Specialization = {}): string[] {
  return Object.entries(spec).map(([name, value]) => `${name}=${String(value)}`);
}

/** Returns a valid binary. */
export function assemble(
  source: Source,
  options: WriteOptions & { skipValidation?: boolean } = {},
): Uint8Array<ArrayBuffer> {
  return perform("assemble", single(source, options), {
    ...writing(options),
    skip_validation: options.skipValidation,
  });
}

/** Returns sprig's text, or Khronos assembly. */
export function disassemble(
  source: Source,
  options: SourceOptions & { form?: "text" | "spvasm"; stripDebug?: boolean } = {},
): string {
  return decoder.decode(
    perform("disassemble", single(source, options), { ...writing(options), form: options.form }),
  );
}

/** Throws unless the module is valid. */
export function validate(source: Source, options: SourceOptions & TargetOptions = {}): void {
  perform("validate", single(source, options), writing(options));
}

/** Returns a valid binary. `passes` is a list of passes: "optimize" by default, or "optimize-size". */
export function optimize(
  source: Source,
  options: WriteOptions & { passes?: string; spec?: Specialization } = {},
): Uint8Array<ArrayBuffer> {
  return perform("optimize", single(source, options), {
    ...writing(options),
    passes: options.passes,
    spec: settings(options.spec),
  });
}

/** Returns one valid binary of several modules. */
export function link(
  sources: readonly Source[],
  options: TargetOptions & { createLibrary?: boolean; allowPartialLinkage?: boolean } = {},
): Uint8Array<ArrayBuffer> {
  const named = sources.map((source, index) => [`<input ${index + 1}>`, source] as const);
  return perform("link", named, {
    ...writing(options),
    create_library: options.createLibrary,
    allow_partial_linkage: options.allowPartialLinkage,
  });
}

/** Returns what `sprig info --json` prints. */
export function reflect(source: Source, options: SourceOptions = {}): Record<string, unknown> {
  return JSON.parse(decoder.decode(perform("reflect", single(source, options)))) as Record<
    string,
    unknown
  >;
}

/** Returns what `sprig info` prints, or with `form` "graph" the control flow, for Graphviz. */
export function describe(
  source: Source,
  options: SourceOptions & { form?: "table" | "graph" } = {},
): string {
  return decoder.decode(perform(options.form ?? "table", single(source, options)));
}

/** Returns the hunks that `sprig diff` prints. */
export function diff(before: Source, after: Source): string {
  return decoder.decode(
    perform("diff", [
      ["<before>", before],
      ["<after>", after],
    ]),
  );
}

/**
 * Runs a kernel on the built-in device, and returns what it printed. The arguments, in order or by
 * name, are typed arrays, and change in place.
 */
export function run(
  source: Source,
  buffers: readonly ArrayBufferView[] | Record<string, ArrayBufferView> = [],
  options: RunOptions = {},
): string {
  const flags = {
    groups: options.groups?.toString(),
    group_size: options.groupSize?.toString(),
    entry: options.entry,
    spec: settings(options.spec),
    subgroup_size: options.subgroupSize,
    max_steps: options.maxSteps,
    no_checks: options.checks === false,
  };
  return decoder.decode(
    perform("run", single(source, options), flags, Object.entries<ArrayBufferView>(buffers)),
  );
}
