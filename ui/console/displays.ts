/**
 * `--allow-gfx`. A display's page is whatever the run serves, so it gets an origin of its own, at which no login is
 * kept. Its address holds a ticket, which is good for one port of one run, while that run and the login last.
 */
import type { Duplex } from "node:stream";
import { sitesOf, type Binding } from "../../actors/console/binding.ts";
import { displayOf, type Shown } from "../../actors/console/display.ts";
import type { Pass } from "../../actors/console/logins.ts";
import { tunnelTo, type Dial } from "../../actors/guardian/runners/remote/tunnel.ts";
import { Failure } from "../../actors/operations/terms.ts";
import { PathToken, type Arrival, type Refusal } from "../web/guard.ts";
import { listen, type Listener } from "../web/listener.ts";
import { forward, forwardUpgrade, statusAt } from "./forward.ts";

const ticketsMax = 64;
const sweepMs = 500;

const noTicket: Refusal = { status: 401, reason: "This display has ended. Open it from the console." };

/** A logged-in browser, and where it has come. */
export interface Visitor {
  pass: Pass;
  site: URL;
  isPublic: boolean;
}

interface Ticket extends Shown {
  token: PathToken;
  dial: Dial | null;
  isNoVnc: boolean;
  visitor: Visitor;
  root: string;
  task: unknown;
  connections: Set<Duplex>;
  stopWaiting(): void;
}

function isGood({ visitor, root, task, port, generation, box }: Ticket): boolean {
  try {
    const now = displayOf(root, task);
    return visitor.pass.stands() && now.port === port && now.generation === generation && now.box === box;
  } catch {
    return false;
  }
}

export class Displays {
  readonly #tickets = new Set<Ticket>();
  readonly #sweep = setInterval(
    () => this.#tickets.forEach((ticket) => isGood(ticket) || this.#end(ticket)),
    sweepMs,
  ).unref();

  private constructor(
    private readonly listener: Listener,
    private readonly binding: Binding,
  ) {}

  static async open(binding: Binding): Promise<Displays> {
    const listener = await listen(binding, {
      request(arrival, request, response) {
        const target = displays.#admit(arrival, request.url, request.socket);
        if (!target) return noTicket;
        if (request.method !== "GET" && request.method !== "HEAD")
          return { status: 405, reason: "Pages can only be read." };
        forward(target, request, response);
      },
      upgrade(arrival, request, socket, head) {
        const target = displays.#admit(arrival, request.url, socket);
        return target ? forwardUpgrade(target, request, socket, head) : noTicket;
      },
    });
    const displays: Displays = new Displays(listener, binding);
    return displays;
  }

  get port(): number {
    return this.listener.port;
  }

  get origins(): string[] {
    return this.listener.sites.map(({ origin }) => origin);
  }

  async addressFor(visitor: Visitor, root: string, task: unknown): Promise<string> {
    const isIt = (one: Ticket) => one.visitor === visitor && one.root === root && one.task === task && isGood(one);
    const { token, isNoVnc } = [...this.#tickets].find(isIt) ?? (await this.#issue(visitor, root, task));
    const [direct] = sitesOf({ ...this.binding, port: this.port, publicUrl: undefined });
    const [site] = visitor.isPublic ? this.listener.sites : [direct];
    // noVNC has to be told where its socket is. Xpra's page opens one at its own address.
    const page = isNoVnc ? `vnc.html?autoconnect=1&reconnect=1&resize=scale&path=${token.text}/websockify` : "";
    return `${site.href}${token.text}/${page}`;
  }

  close(): void {
    clearInterval(this.#sweep);
    this.listener.close();
  }

  async #issue(visitor: Visitor, root: string, task: unknown): Promise<Ticket> {
    const shown = displayOf(root, task);
    const dial = shown.box === null ? null : await tunnelTo(shown.box, shown.port, process.env);
    const status = await statusAt({ port: shown.port, dial, path: "/vnc.html" });
    if (status === null) {
      throw new Failure("no-display", `Nothing answers at this run's port ${shown.port}.`, "Its log may say why.");
    }
    const [oldest] = this.#tickets;
    if (oldest && this.#tickets.size >= ticketsMax) this.#end(oldest);
    const stopWaiting = visitor.pass.whenRevoked(() => this.#end(ticket));
    const ticket: Ticket = {
      ...shown,
      dial,
      token: new PathToken(),
      isNoVnc: status === 200,
      visitor,
      root,
      task,
      connections: new Set(),
      stopWaiting,
    };
    this.#tickets.add(ticket);
    return ticket;
  }

  #admit({ site, path }: Arrival, url = "", connection: Duplex) {
    const ticket = [...this.#tickets].find(({ token }) => token.strip(path) !== null);
    if (!ticket || !isGood(ticket)) return null;
    const { connections, port, dial, token, visitor } = ticket;
    if (!connections.has(connection)) connections.add(connection.on("close", () => connections.delete(connection)));
    return { port, dial, path: url.slice(token.text.length + 1), site, framer: visitor.site };
  }

  #end(ticket: Ticket): void {
    this.#tickets.delete(ticket);
    ticket.stopWaiting();
    for (const connection of ticket.connections) connection.destroy();
  }
}
