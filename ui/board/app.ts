/** The running board: its state, the screen that shows it, and what keeps it current. */
import { homedir } from "node:os";
import { basename } from "node:path";
import { readProject } from "../../actors/config/registry.ts";
import type { FeedUpdate } from "../../actors/daemon/feed.ts";
import { BoardWatcher } from "../../actors/daemon/watcher.ts";
import { readOverview, readStatus } from "../../actors/operations/board/overview.ts";
import type { ProjectStatus, StoredCard } from "../../actors/operations/board/overview.ts";
import type { Update } from "../../actors/operations/runs/orders.ts";
import { act, explain, type InputOf, type Name, type ResultOf } from "../calls.ts";
import type { Input } from "../terminal/input.ts";
import { Screen } from "../terminal/screen.ts";
import { arrange } from "./columns.ts";
import { handle } from "./input.ts";
import { stayLinked } from "./link.ts";
import { loads } from "./loads.ts";
import { Reader } from "./reader.ts";
import { cardPages, initialState, projectState, selectedCard, type Message, type State } from "./state.ts";
import { view } from "./views/frame.ts";

/** An editor's save is several file events, and the file may be missing between two of them. */
const settleMs = 12;
const lostForMs = 1_000;
const newsMs = 5_000;
const sweepEveryMs = 5_000;
/** Quicker work than this shows no sign of being under way. */
const slowMs = 150;

export class App {
  readonly state: State;
  readonly screen: Screen;
  /** How often the board or its status has been read, and how often the daemon has had news of any project. */
  readings = 0;
  news = 0;
  /** Text that was typed and then cancelled, for Ctrl-Y. */
  cancelled = "";
  readonly #readers = loads.map((load) => new Reader(this, load));
  readonly #watcher = new BoardWatcher(() => (this.#settling ??= setTimeout(() => this.#notice(), settleMs)));
  #settling?: NodeJS.Timeout;
  /** The selected card, while it is missing from the board and may yet come back. */
  #lost: { card: StoredCard; until: number } | null = null;
  #inputs: Promise<void> = Promise.resolve();
  /** Requests that may not have reached the daemon yet. */
  readonly #unsent = new Set<Promise<unknown>>();

  /** `onQuit` gets the project that is open at the end. */
  constructor(
    root: string,
    private readonly onQuit: (root: string) => void,
  ) {
    this.state = initialState(root, homedir(), Date.now());
    this.#readBoard();
    this.screen = new Screen({
      draw: (size) => {
        const { lines, offsets } = view(this.state, size);
        this.state.offsets = offsets;
        return lines;
      },
      title: () => `clt | ${basename(this.state.root)}`,
      onInput: (input) => this.#receive(input),
    });
    // Nothing here is needed for the first frame.
    setImmediate(() => {
      this.#watcher.add(root);
      this.#notice();
      setInterval(() => this.#tick(), 1_000);
      setInterval(() => this.#watcher.sweep(), sweepEveryMs);
      void stayLinked({ update: (update) => this.#hear(update), absent: () => this.#goByFiles() });
    });
  }

  /** Call it after changing the state outside a key's own turn. */
  changed(): void {
    const { state } = this;
    state.now = Date.now();
    if (state.message && state.message.until < state.now) state.message = null;
    for (const reader of this.#readers) reader.sync();
    this.screen.repaint();
  }

  /** Reads the board after a change of the person's own, with the selection on what has become of `wanted`. */
  reread(wanted?: StoredCard): void {
    this.#notice(wanted);
    this.#lost = null;
  }

  /** The selected card has only just gone, so a key that is pressed now was not meant for the one in its place. */
  get hasLostSelection(): boolean {
    return this.#lost !== null && this.#lost.until > Date.now();
  }

  open(root: string): void {
    this.#watcher.remove(this.state.root);
    this.#watcher.add(root);
    Object.assign(this.state, projectState(root), { page: "board" });
    this.#lost = null;
    this.reread();
  }

  say(text: string, tone: Message["tone"] = "news"): void {
    this.state.message = { tone, text, until: tone === "news" ? Date.now() + newsMs : Infinity };
  }

  fail(error: unknown): void {
    this.say(explain(error), "error");
  }

  /** Calls an operation. Later keys wait for it, so that each acts on the board that the one before it left. */
  call<N extends Name>(name: N, input: InputOf<N>, root = this.state.root): Promise<ResultOf<N>> {
    return this.#showing("Working", act(name, input, { root, warn: (text) => this.say(text, "warning") }));
  }

  /** Calls an operation that can take minutes, while the board goes on. */
  request<N extends Name>(doing: string, name: N, input: InputOf<N>, root = this.state.root): Promise<ResultOf<N>> {
    let isSent = (): void => {};
    const sent = new Promise<void>((resolve) => (isSent = resolve));
    this.#unsent.add(sent);
    void sent.then(() => this.#unsent.delete(sent));
    const warn = (text: string): void => this.say(text, "warning");
    const progress = (update: unknown): void => {
      const news = update as Update;
      if (news.kind === "notice") warn(news.text);
      isSent();
    };
    const call = act(name, input, { root, progress, warn });
    return this.#showing(doing, call).finally(isSent);
  }

  /** Lets work go on beside the keys, and shows how it ended. */
  inBackground(work: Promise<unknown>): void {
    void work.catch((error: unknown) => this.fail(error)).then(() => this.#notice());
  }

  async quit(): Promise<void> {
    await Promise.all(this.#unsent);
    this.onQuit(this.state.root);
  }

  #tick(): void {
    this.#readRegistration();
    this.changed();
  }

  #notice(wanted?: StoredCard): void {
    clearTimeout(this.#settling);
    this.#settling = undefined;
    this.#readBoard(wanted);
    this.changed();
  }

  async #showing<T>(doing: string, work: Promise<T>): Promise<T> {
    const { busy } = this.state;
    let shows = false;
    const timer = setTimeout(() => {
      shows = busy.push(doing) > 0;
      this.changed();
    }, slowMs);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      if (shows) busy.splice(busy.indexOf(doing), 1);
    }
  }

  #receive(input: Input): void {
    // The one key that does not wait its turn, since what it waits for may be what has hung.
    const isInterrupt = input.kind === "key" && input.key === "CTRL_C";
    if (isInterrupt && this.state.busy.length > 0 && !this.state.dialog) return this.onQuit(this.state.root);
    this.#inputs = this.#inputs.then(async () => {
      if (input.kind !== "mouse" || input.action === "press") this.state.message = null;
      try {
        await handle(this, input);
        this.#lost = null;
      } catch (error) {
        this.fail(error);
        this.#readBoard();
      }
      this.changed();
    });
  }

  #readBoard(wanted?: StoredCard): void {
    const { state } = this;
    try {
      if (state.daemon === "stopped" || state.daemon === "unknown" || !state.overview)
        state.status = readStatus(state.root);
      state.overview = readOverview(state.root, state.status);
      state.problem = null;
    } catch (error) {
      // A board that cannot be read has not been emptied, so the last reading stays.
      state.problem = explain(error);
    }
    this.#rearrange(wanted);
    this.#readRegistration();
  }

  #readRegistration(): void {
    try {
      const project = readProject(this.state.root);
      this.state.isOn = project !== null && project.registered && !project.paused;
    } catch {
      this.state.isOn = false;
    }
  }

  #rearrange(given?: StoredCard): void {
    const { state } = this;
    const lost = this.hasLostSelection ? this.#lost : null;
    const wanted = given ?? lost?.card ?? selectedCard(state);
    const isFound = arrange(state, wanted);
    this.#lost = isFound || !wanted ? null : (lost ?? { card: wanted, until: Date.now() + lostForMs });
    // These pages are about one task, and must not turn to its neighbour.
    if (!isFound && cardPages.includes(state.page)) state.page = "board";
    this.readings++;
  }

  #setStatus(status: ProjectStatus): void {
    const { state } = this;
    if (JSON.stringify(status) === JSON.stringify(state.status)) return;
    const actions = state.actions[state.root] ?? {};
    const stepOf = ({ tasks }: ProjectStatus, id: string) => tasks.find((task) => task.id === id)?.reason;
    // What a task did in its last step is not what it is doing in this one.
    for (const id of Object.keys(actions)) if (stepOf(status, id) !== stepOf(state.status, id)) delete actions[id];
    state.status = status;
    if (state.overview) state.overview = readOverview(state.root, status, state.overview.board);
    this.#rearrange();
  }

  #hear({ serving, statuses, actions }: FeedUpdate): void {
    const { state } = this;
    state.daemon = serving ? "serving" : "on demand";
    if (Object.keys(statuses).length > 0) this.news++;
    const status = statuses[state.root];
    if (status) this.#setStatus(status);
    for (const [root, latest] of Object.entries(actions)) Object.assign((state.actions[root] ??= {}), latest);
    this.changed();
  }

  #goByFiles(): void {
    const { state, readings } = this;
    const wasLinked = state.daemon !== "stopped";
    Object.assign(state, { daemon: "stopped", actions: {} });
    this.#setStatus(readStatus(state.root));
    if (wasLinked || this.readings !== readings) this.changed();
  }
}
