import { z } from "zod";
import { RpcError } from "../errors.js";
import type { Gateway } from "../gateway.js";
import type { Client } from "../open-session.js";
import { ErrorCode, type MethodName, type Methods } from "../protocol.js";

export interface Call {
  gateway: Gateway;
  client: Client;
}

export type Handler<Name extends MethodName> = (params: unknown, call: Call) => Promise<Methods[Name]["result"]>;

export type Handlers<Names extends MethodName> = { [Name in Names]: Handler<Name> };

/** Hermes' clients send null and "absent" alike. */
export const optional = <T extends z.ZodType>(type: T) => type.nullish().transform((value) => value ?? undefined);
export const text = optional(z.string());
export const flag = optional(z.boolean());
export const count = optional(z.number().int().min(0));

/** Checks the parameters once, at the door. Those that a method does not know are ignored. */
export function method<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: (params: z.output<z.ZodObject<Shape>>, call: Call) => Result | Promise<Result>,
): (params: unknown, call: Call) => Promise<Result> {
  const schema = z.object(shape);
  return async (params, call) => {
    const parsed = schema.safeParse(params);
    if (parsed.success) return run(parsed.data, call);
    const [issue] = parsed.error.issues;
    throw new RpcError(
      ErrorCode.invalidParams,
      `invalid params: ${[issue?.path.join("."), issue?.message].filter(Boolean).join(": ")}`,
    );
  };
}
