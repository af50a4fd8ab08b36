// What the page and its workers tell each other, and what the build fills in.

/** Each file by its path in the project. */
export type Files = Map<string, Uint8Array<ArrayBuffer>>;
/** `null` removes a file. */
export type Changes = Map<string, Uint8Array<ArrayBuffer> | null>;

/** What `export` and `serve` write beside a scene. */
export interface Manifest {
  scene: string;
  /** Each file's path, and a text that differs between its versions. */
  files: Record<string, string>;
  /** The parts of the player that the scene is likely to need. */
  parts: string[];
  /** From `serve` alone. It differs if that has been started with another scene, or other options. */
  served_page?: string;
}

export interface Param {
  name: string;
  kind: "number" | "toggle" | "choice" | "color" | "vector";
  min?: number | null;
  max?: number | null;
  step?: number | null;
  options?: string[];
}

export type ParamValue = number | boolean | string | number[];

/** `src/web/news.rs` sends those that change. */
export interface Facts {
  time: number;
  paused: boolean;
  /** The timeline's length, if time means anything in the scene. */
  length: number | null;
  /** How far a long replay has got. */
  progress: number | null;
  markers: [string, number][];
  params: Param[];
  values: Record<string, ParamValue>;
  /** The keys and buttons that scripts have asked about. */
  asked: string[];
  readsInput: boolean;
  hasSound: boolean;
  /** Whether the scene file has ever parsed. */
  isLoaded: boolean;
  hasPicture: boolean;
  isSteered: boolean;
  isLost: boolean;
  errors: string[];
  /** The last request whose result is on the screen. */
  shown: number;
  /** The parameters that are set by hand, as `--set` writes them. */
  assignments?: [string, string][];
  prints?: string[];
}

export interface Opening {
  scene: string;
  params: [string, string][];
  camera: string | null;
  time: number;
}

export interface Start {
  module: WebAssembly.Module;
  files: Files;
  /** The address of the project's folder, if other files may be fetched from there. */
  folder: string | null;
}

export interface Quality {
  samples?: number;
  passes?: number;
  fullDetail: boolean;
}

export type Order =
  | { kind: "canvas"; canvas: OffscreenCanvas; allowsWebgpu: boolean; quality: Quality }
  | ({ kind: "play"; opening: Opening } & Start)
  | ({ kind: "serve-language"; client: object } & Start)
  | { kind: "language"; message: object }
  | { kind: "call"; id: number; method: string; args: unknown[]; awaitsPicture: boolean };

export type Report =
  | { kind: "news"; facts: Partial<Facts> }
  | { kind: "answer"; id: number; result?: unknown; error?: string }
  | { kind: "device"; isWebgpu: boolean; error?: string }
  | { kind: "language"; message: any }
  /** `part` is the number of a part that the module lacks, if that is the cause. */
  | { kind: "crash"; message: string; part?: number };

declare global {
  /** The file and the size of `core` and of each part, in the order of the parts' numbers. */
  const PIECES: Record<string, { file: string; bytes: number }>;
  /** Where the length of the module's code is written. */
  const CODE_SIZE_AT: number;
  const WORKER_SOURCE: string;
}
