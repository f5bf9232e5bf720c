import { connect as connectSocket } from "node:net";
import { WebSocket } from "ws";
import { Failure } from "../errors.ts";
import { hello, type ClientMessage, type Hello, type ServerMessage } from "./protocol.ts";

export interface CallOptions {
  id: string;
  input?: unknown;
  context?: unknown;
  signal?: AbortSignal;
  progress?: (update: unknown) => void;
}

export interface Connection {
  peer: Hello;
  /** Rejects with the code `disconnected` if the server goes away first. */
  call(name: string, options: CallOptions): Promise<unknown>;
  close(): void;
  closed: Promise<void>;
}

interface Pending extends Pick<CallOptions, "progress"> {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const disconnected = () => new Failure("disconnected", "The daemon went away before it answered.", "Try again.");

/** Resolves once the server has said hello. */
export function connect(path: string): Promise<Connection> {
  // A `ws+unix:` URL cannot hold a space or a colon.
  const socket = new WebSocket("ws://localhost", {
    createConnection: () => connectSocket(path),
    perMessageDeflate: false,
  });
  const pending = new Map<string, Pending>();
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()));
  const send = (message: ClientMessage) => socket.send(JSON.stringify(message));

  const call: Connection["call"] = (name, { id, input, context, signal, progress }) =>
    new Promise((resolve, reject) => {
      if (socket.readyState !== WebSocket.OPEN) return reject(disconnected());
      pending.set(id, { resolve, reject, progress });
      send({ type: "call", id, name, input, context });
      const cancel = () => send({ type: "cancel", id });
      if (signal?.aborted) cancel();
      else signal?.addEventListener("abort", cancel, { once: true });
    });

  return new Promise((resolve, reject) => {
    socket.on("error", reject);
    socket.on("close", () => [{ reject }, ...pending.values()].forEach((waiter) => waiter.reject(disconnected())));
    socket.on("message", (data) => {
      const message = JSON.parse((data as Buffer).toString()) as ServerMessage;
      if (message.type === "hello") {
        send(hello());
        return resolve({ peer: message, call, close: () => socket.terminate(), closed });
      }
      const waiter = pending.get(message.id ?? "");
      if (message.type === "progress") return waiter?.progress?.(message.update);
      pending.delete(message.id ?? "");
      if (message.type === "result") waiter?.resolve(message.result);
      else waiter?.reject(new Failure(message.error.code, message.error.message, message.error.hint));
    });
  });
}
