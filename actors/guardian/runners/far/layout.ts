/** A box holds a small clt of its own, with one project, so that the code that works at home works there unchanged. */
import { join } from "node:path";
import type { ProcessSpec } from "../../../../machines/rules/process.ts";
import { readJson, writeJson } from "../../../../runtime/files.ts";
import { Worktree } from "../../../git/worktree.ts";
import { ProcessFiles } from "../files.ts";
import type { Order } from "../remote/terms.ts";

/** What a process's keeper leaves beside its output, once the tree is ready. */
export interface Begun {
  cwd: string;
  takenAt: number;
}

/** In the keeper's environment, and nowhere else. */
export const keyVariable = "CLT_PROFILE_KEY";

export class Layout {
  /** The environment that the box itself gave us. */
  readonly env = { ...process.env };

  constructor(readonly folder: string) {
    this.env.CLT_AGENT_STATE_DIR = process.env.CLT_AGENT_STATE_DIR = join(folder, "state");
    process.env.XDG_CONFIG_HOME = join(folder, "config");
  }

  get run(): string {
    return join(this.folder, "run");
  }

  get uploads(): string {
    return join(this.folder, "uploads");
  }

  files = (name: string) => new ProcessFiles(this.run, name);

  top = ({ project }: Order) => join(this.folder, "project", project.name);

  root = (order: Order) => join(this.top(order), order.project.prefix, ".").replace(/\/$/, "");

  worktree = (order: Order) => Worktree.numbered(this.root(order), null, 1);

  spec = (order: Order, { folder }: Worktree): ProcessSpec => ({
    ...order.spec,
    root: this.root(order),
    tree: { folder },
  });

  /** The small records of one process, or with no name, of the box. */
  read = <T>(name: string, record: string) => readJson<T>(join(this.run, name, `${record}.json`));

  write = (name: string, record: string, value: unknown) =>
    writeJson(join(this.run, name, `${record}.json`), value, { fsync: false });
}
