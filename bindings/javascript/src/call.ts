// The WebAssembly module, and one job of it.

/** Text has a `line` and a `column` in bytes, which count from 1. A binary has a `word` instead. */
export interface Diagnostic {
  severity: "error" | "warning" | "note";
  file: string;
  line: number;
  column: number;
  word: number;
  message: string;
}

function describe({ severity, file, line, column, word, message }: Diagnostic): string {
  const place = line ? `${line}:${column}:` : ` word ${word}:`;
  return `${file ? `${file}:${place} ` : ""}${severity}: ${message}`;
}

/** Bad input. The first of `diagnostics` is an error, and the notes after it say more. */
export class SprigError extends Error {
  override name = "SprigError";
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map(describe).join("\n"));
    this.diagnostics = diagnostics;
  }
}

/** sprig's text or Khronos assembly, or the bytes of a binary or of either text. */
export type Source = string | ArrayBuffer | ArrayBufferView;
export type Option = string | number | boolean | readonly string[] | undefined;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(pointer: number): void;
  sprig_call_create(): number;
  sprig_call_destroy(call: number): void;
  sprig_call_add_source(call: number, name: number, bytes: number, size: number): void;
  sprig_call_add_argument(
    call: number,
    name: number,
    bytes: number,
    size: number,
    numberSize: number,
    hasFloats: boolean,
  ): void;
  sprig_call_add_option(call: number, name: number, value: number): void;
  sprig_call_run(call: number, job: number): number;
  sprig_call_bytes(call: number, stream: number): number;
  sprig_call_size(call: number, stream: number): number;
}

const OUT_OF_MEMORY = 2;
const [OUTPUT, DIAGNOSTICS] = [0, 1];
const DIAGNOSTIC_FIELDS = 6;
const NOT_SUPPORTED = 52; // WASI's error number.

async function instantiate(): Promise<Exports> {
  const url = new URL("./sprig.wasm", import.meta.url);
  const bytes =
    url.protocol === "file:"
      ? process.getBuiltinModule("node:fs").readFileSync(url)
      : await (await fetch(url)).arrayBuffer();
  const module = await WebAssembly.compile(bytes);
  // The C library asks for files and a clock, which no job uses.
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    (imports[group] ??= {})[name] = () => NOT_SUPPORTED;
  }
  const exports = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
  exports._initialize();
  return exports;
}

const wasm = await instantiate();
const encoder = new TextEncoder();
export const decoder = new TextDecoder();

function bytesOf(source: Source): Uint8Array {
  if (typeof source === "string") return encoder.encode(source);
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** Valid until the memory next grows. */
function view(pointer: number, size: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(wasm.memory.buffer, pointer >>> 0, size);
}

function allocated(pointer: number): number {
  if (!pointer) throw new RangeError("sprig is out of memory");
  return pointer;
}

class Call {
  readonly handle = allocated(wasm.sprig_call_create());
  private readonly copies: number[] = [];

  copy(bytes: Uint8Array): number {
    const pointer = allocated(wasm.malloc(bytes.length + 1));
    this.copies.push(pointer);
    view(pointer, bytes.length).set(bytes);
    view(pointer + bytes.length, 1).fill(0);
    return pointer;
  }

  text(text: string): number {
    if (text.includes("\0")) throw new TypeError(`${JSON.stringify(text)} holds a NUL`);
    return this.copy(encoder.encode(text));
  }

  read(stream: number): Uint8Array<ArrayBuffer> {
    return view(
      wasm.sprig_call_bytes(this.handle, stream),
      wasm.sprig_call_size(this.handle, stream),
    );
  }

  diagnostics(): Diagnostic[] {
    const fields = decoder.decode(this.read(DIAGNOSTICS)).split("\0");
    const found: Diagnostic[] = [];
    for (let at = 0; at + DIAGNOSTIC_FIELDS < fields.length; at += DIAGNOSTIC_FIELDS) {
      const [severity, file = "", line, column, word, message = ""] = fields.slice(
        at,
        at + DIAGNOSTIC_FIELDS,
      );
      found.push({
        severity: severity as Diagnostic["severity"],
        file,
        line: Number(line),
        column: Number(column),
        word: Number(word),
        message,
      });
    }
    return found;
  }

  close(): void {
    wasm.sprig_call_destroy(this.handle);
    for (const pointer of this.copies) wasm.free(pointer);
  }
}

export function perform(
  job: string,
  sources: readonly (readonly [string, Source])[],
  options: Record<string, Option> = {},
  buffers: readonly (readonly [string, ArrayBufferView])[] = [],
): Uint8Array<ArrayBuffer> {
  const call = new Call();
  try {
    for (const [name, source] of sources) {
      const bytes = bytesOf(source);
      wasm.sprig_call_add_source(call.handle, call.text(name), call.copy(bytes), bytes.length);
    }
    for (const [name, value] of Object.entries(options)) {
      for (const item of value === undefined || value === false ? [] : [value].flat()) {
        wasm.sprig_call_add_option(call.handle, call.text(name), call.text(String(item)));
      }
    }
    const copies = buffers.map(([name, buffer]) => {
      const bytes = bytesOf(buffer);
      const pointer = call.copy(bytes);
      const numberSize = "BYTES_PER_ELEMENT" in buffer ? Number(buffer.BYTES_PER_ELEMENT) : 0;
      const hasFloats = Object.prototype.toString.call(buffer).includes("Float");
      wasm.sprig_call_add_argument(
        call.handle,
        call.text(name),
        pointer,
        bytes.length,
        numberSize,
        hasFloats,
      );
      return { bytes, pointer };
    });
    const status = wasm.sprig_call_run(call.handle, call.text(job));
    if (status >= OUT_OF_MEMORY) throw new RangeError("sprig is out of memory");
    if (status) throw new SprigError(call.diagnostics());
    for (const warning of call.diagnostics()) console.warn(describe(warning));
    for (const { bytes, pointer } of copies) bytes.set(view(pointer, bytes.length));
    return call.read(OUTPUT).slice();
  } finally {
    call.close();
  }
}
