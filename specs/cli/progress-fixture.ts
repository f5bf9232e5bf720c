/** The real frame around one made-up operation, which reports progress and then waits for Ctrl-C if asked to. */
import { once } from "node:events";
import { setupOperations } from "../../actors/operations/setup/index.ts";
import { style } from "../../ui/cli/view.ts";
import { views } from "../../ui/cli/views/setup.ts";

Object.assign(setupOperations.init, {
  params: { mode: { kind: "string", positional: true }, follow: { kind: "boolean" } },
  area: "Runs",
  interruptible: true,
  load: async () => async (input, call) => {
    call.progress({ step: "one\x1b[2J" });
    if (!input.mode) return { failed: true };
    setInterval(() => input.mode === "endless" && call.progress({ step: "more" }), 1);
    await once(call.signal, "abort");
    call.progress({ step: call.signal.reason });
    return input.mode === "stubborn" ? new Promise(() => {}) : { failed: false };
  },
});

views.init = {
  progress:
    ({ screen }) =>
    ({ step }) => {
      screen.status("working");
      screen.line([style.green(step), " done"]);
      screen.raw("\x1b[1mraw\n");
    },
  lines: () => ["the end"],
  jsonLines: ({ follow }) => follow,
  exitCode: ({ failed }) => (failed ? 1 : 0),
};

void import("../../ui/cli/main.ts");
