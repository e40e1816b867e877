// How the console's threads and processes call each other's functions. A function that returns an async iterable is
// a *read*, which the caller takes part by part. Any other is a *call*, which has one answer.

/** Named functions whose arguments and results can be cloned. */
export type Functions<F> = { [Name in keyof F]: (...args: never[]) => unknown };

type ReadName<F extends Functions<F>> = {
  [Name in keyof F]: ReturnType<F[Name]> extends AsyncIterable<unknown> ? Name : never;
}[keyof F];

type PartOf<Read> = Read extends AsyncIterable<infer Part> ? Part : never;

/** The functions of another thread or process. */
export interface Remote<F extends Functions<F>> {
  call<Name extends Exclude<keyof F, ReadName<F>>>(
    name: Name,
    ...args: Parameters<F[Name]>
  ): Promise<Awaited<ReturnType<F[Name]>>>;
  /** The read ends at its source when its reader leaves. */
  read<Name extends ReadName<F>>(name: Name, ...args: Parameters<F[Name]>): AsyncGenerator<PartOf<ReturnType<F[Name]>>>;
}

/** `next` and `stop` have the id of their `call`. The questions of one id are answered in order. */
export type Question =
  { type: "call"; id: number; name: string; args: unknown[] } | { type: "next" | "stop"; id: number };

export interface Answer {
  type: "answer";
  id: number;
  /** A read's generator may return its last part, which saves a short read one round trip. */
  value?: unknown;
  done?: boolean;
  /** `status` is that of an `ApiError`. */
  error?: { message: string; status?: number };
}
