import { Failure } from "../../../runtime/errors.ts";
import { operation } from "../operation.ts";

const area = "Supervisor";
const path = { kind: "string", positional: true, help: "The project's folder or name; by default this one" } as const;
const inDaemon = () => true;

export const supervisorOperations = {
  "agent daemon": operation({
    area,
    summary: "Work through every enabled project, in the foreground, until interrupted",
    details:
      "Ending it leaves running tasks alone; the next daemon adopts them. `clt agent start` runs it in the background.",
    examples: ["clt agent register && clt agent daemon"],
    params: {},
    interruptible: true,
    load: async () => (await import("./foreground.ts")).foreground,
  }),
  "agent run": operation({
    area,
    summary: "Run one ready task in each enabled project, and wait for them",
    examples: ["clt agent run --once"],
    params: { once: { kind: "boolean", help: "Required: `clt agent daemon` is what keeps going" } },
    inDaemon({ once }) {
      if (once) return true;
      throw new Failure("invalid", "`clt agent run` needs --once.", "To keep going, use `clt agent daemon`.");
    },
    repeatable: true,
    interruptible: true,
    load: async () => (await import("./pass.ts")).pass,
  }),
  "agent projects": operation({
    area,
    summary: "List the registered projects, and how each stands",
    examples: ["clt agent projects"],
    params: {},
    load: async () => (await import("./overview.ts")).projects,
  }),
  "agent status": operation({
    area,
    summary: "Show the service, the daemon, the started tasks and the latest runs of all projects",
    examples: ["clt agent status"],
    params: {},
    load: async () => (await import("./overview.ts")).status,
  }),
  "agent logs": operation({
    area,
    summary: "Show the end of the latest runs' output, over all projects",
    examples: ["clt agent logs"],
    params: {},
    load: async () => (await import("./overview.ts")).logs,
  }),
  "agent pause": operation({
    area,
    summary: "Start no more tasks in a project",
    details: "Runs that are under way finish, unless you give --hard.",
    examples: ["clt agent pause", "clt agent pause shop --hard"],
    params: {
      path,
      hard: { kind: "boolean", help: "Also stop its runs, until `clt agent resume` takes them up again" },
    },
    inDaemon: ({ hard }) => hard === true,
    repeatable: true,
    load: async () => (await import("./pause.ts")).pause,
  }),
  "agent resume": operation({
    area,
    summary: "Lift a project's pause, and take up the runs that it parked",
    examples: ["clt agent resume", "clt agent resume shop"],
    params: { path },
    repeatable: true,
    load: async () => (await import("./pause.ts")).resume,
  }),
  "agent git-commit": operation({
    area,
    summary: "Have each task become one commit: kept here, pushed, or opened as a pull request",
    examples: ["clt agent git-commit enable", "clt agent git-commit push ~/code/api", "clt agent git-commit disable"],
    params: {
      mode: {
        kind: "string",
        positional: true,
        required: true,
        choices: ["enable", "push", "pr", "disable"],
        help: "What to do",
      },
      path,
    },
    load: async () => (await import("./git-mode.ts")).gitCommit,
  }),
  worktree: operation({
    area,
    summary: "List the project's worktrees, make one ahead of time, or remove those that are idle",
    details: "`clean` keeps any that is in use or holds work, and says why.",
    examples: ["clt worktree list", "clt worktree create", "clt worktree clean"],
    params: {
      action: { kind: "string", positional: true, choices: ["list", "create", "clean"], help: "By default, list" },
    },
    inDaemon,
    load: async () => (await import("./worktrees.ts")).worktree,
  }),
  box: operation({
    area,
    summary: "List the project's boxes on runners, or remove one that is kept",
    details: "`remove` deletes the box with all that is in it, and refuses one that is in use.",
    examples: ["clt box list", "clt box remove clt-k3f9x2-1-5d41402a", "clt box remove k3f9x2"],
    params: {
      action: { kind: "string", positional: true, choices: ["list", "remove"], help: "By default, list" },
      name: {
        kind: "string",
        positional: true,
        help: "A box, a run such as k3f9x2/1, or a task's id for all its boxes",
      },
    },
    inDaemon: ({ action }) => action === "remove",
    load: async () => (await import("./boxes.ts")).box,
  }),
  "agent retry": operation({
    area,
    summary: "Try now whatever waits out a backoff, a pause or a halt",
    examples: ["clt agent retry", "clt agent retry ~/code/api"],
    params: { path },
    inDaemon,
    load: async () => (await import("./repair.ts")).retry,
  }),
  "agent reconcile": operation({
    area,
    summary: "Compare what the daemon holds with a project's board and run folders, now",
    examples: ["clt agent reconcile"],
    params: { path },
    inDaemon,
    repeatable: true,
    load: async () => (await import("./repair.ts")).reconcile,
  }),
  "agent recover": operation({
    area,
    summary: "Check the store, rebuild it if it is damaged, and restart what was set aside",
    examples: ["clt agent recover"],
    params: {},
    inDaemon,
    repeatable: true,
    load: async () => (await import("./repair.ts")).recover,
  }),
  "agent clean": operation({
    area,
    summary: "Delete the run history and logs of tasks that have ended",
    details: "It refuses while a task is running. Boards, registrations, waiting tasks and rescue refs stay.",
    examples: ["clt agent clean"],
    params: {},
    inDaemon,
    load: async () => (await import("./repair.ts")).clean,
  }),
};
