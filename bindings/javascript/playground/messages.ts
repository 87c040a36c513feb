// What the page and its worker say to each other.
import type { Diagnostic } from "sprig";

export type View = "assembly" | "text" | "optimized" | "interface" | "graph" | "run";
export type NumberType = "f32" | "u32" | "i32" | "f64";

export interface Launch {
  groups: number[];
  buffers: { name: string; type: NumberType; numbers: string }[];
}

export interface Request {
  /** A file that was opened comes as bytes. */
  source: string | ArrayBuffer;
  targetEnv?: string;
  view: View;
  launch?: Launch;
}

export interface Reply {
  /** The text to edit, for a source that came as bytes. */
  source?: string;
  /** If it is missing, the module is not valid. */
  binary?: Uint8Array<ArrayBuffer>;
  status: string;
  diagnostics: Diagnostic[];
  text?: string;
  summary?: string;
  svg?: string;
  /** What the kernel takes, and the type that suits each. */
  parameters?: { name: string; type: NumberType }[];
}
