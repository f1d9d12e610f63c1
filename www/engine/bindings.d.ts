// The glue that wasm-bindgen generates from src/wasm/ while the binary builds.

export class Bank {
  constructor(model: unknown, design: unknown);
  start(seed: number, covariates: string[]): Pass;
  free(): void;
}

export class Pass {
  advance(): number;
  item(step: number): number;
  via(step: number): number;
  chance(step: number): number;
  respond(item: number, code?: number): void;
  restore(item: number, via: number): void;
  arm(): string;
  predictions(): { mean: number; variance: number; shares: number[] }[];
  scores(): [{ value: number; se: number }[], { value: number; se: number }[]];
  free(): void;
}

export function draw(chances: Float64Array, seed: number, stream: number): Uint32Array;
export function newKey(): string;
export function newSeed(): number;
export function idOf(key: string): string;
export function now(): number;
export function initSync(options: { module: BufferSource | WebAssembly.Module }): unknown;
export function __wbg_init(options: { module_or_path: unknown }): Promise<unknown>;
