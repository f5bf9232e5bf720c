import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command, scene } from "../runs/scene.ts";
import { thorough, writeFiles } from "../support/index.ts";
import { addRemote, committing, expectToLand, job, landed, withGitShim } from "./repositories.ts";

/** Each call claims the next number. A call under a keeper outlives the daemon, and so goes ahead in any case. */
const killAtNthCall = (w, when) => `
read -r nth calls < '${w.folder}/plan'
n=1; set -C; until { true > "$calls/$n"; } 2>/dev/null; do n=$((n + 1)); done; set +C
[ $n = $nth ] || exec "$git" "$@"
die() { read -r pid rest < '${w.state}/daemon.pid'; echo "$*" > "$calls/killed"; kill -9 $pid; }
${when === "before" ? 'die "$@"; [ -n "$KEEPER_MARK" ] && exec "$git" "$@"' : '"$git" "$@"; code=$?; die "$@"; exit $code'}`;

const stride = thorough ? 1 : 8;

/** Gives one task a fresh repository for each of its Git calls, until there is none left to die at. */
async function sweep(mode, when) {
  const { w, project } = await scene({ settings: `git = "${mode}"` });
  const env = withGitShim(w, killAtNthCall(w, when));
  const points = [];
  for (let nth = thorough || when === "before" ? 1 : 5; ; nth += stride) {
    const p = project({ todo: [command(`echo ran >> "$HOME/runs-${nth}"; touch work.txt`)] });
    const remote = mode === "push" && addRemote(w, p);
    const calls = join(w.folder, `calls-${nth}`);
    mkdirSync(calls);
    writeFiles(w.folder, { plan: `${nth} ${calls}\n` });
    const { code, stdout, stderr } = await p.clt("run", { env });
    const call = existsSync(join(calls, "killed")) && readFileSync(join(calls, "killed"), "utf8");
    expect(
      {
        code,
        runs: p.lines(`../runs-${nth}`).length,
        commits: landed(p).length,
        pushes: remote ? remote.pushes().length : 1,
        status: p.git("status", "--porcelain", "--branch"),
        done: p.lines("tasks/done.md").filter((line) => line.startsWith("- ")).length,
        litter: readdirSync(p.path(".git")).filter((name) => name.startsWith("index.")),
      },
      `Killed ${when} call ${nth}, git ${call}${stdout}${stderr}`,
    ).toEqual({
      code: 0,
      runs: 1,
      commits: 1,
      pushes: 1,
      status: remote ? "## main...origin/main" : "## main",
      done: 1,
      litter: [],
    });
    if (!call) return points;
    points.push(call);
  }
}

test.for([
  ["commit", ["worktree add", " commit ", "update-ref -m clt: land"]],
  ["push", ["fetch", " commit ", " push ", "update-ref -m clt: land"]],
])(
  "G11: in %s mode, a daemon killed before or after any Git call lands the task once",
  { timeout: 400_000 },
  async ([mode, calls], { annotate }) => {
    const sweeps = await Promise.all([sweep(mode, "before"), sweep(mode, "after")]);
    for (const points of sweeps) expect(points.length * stride).toBeGreaterThan(15);
    if (thorough) for (const points of sweeps) for (const call of calls) expect(points.join()).toContain(call);
    await annotate(`${sweeps.flat().length} kill points`);
  },
);

const steps = ["read-tree -m", "update-index", "update-ref"];

test.each([...steps.map((step) => ["KILL", step]), ["TERM", "read-tree -m"], ["TERM", "update-ref"]])(
  "the landing script gets SIG%s after its %s, and the checkout still ends whole",
  async (signal, step) => {
    const { w, p } = await committing({
      todo: [job("echo new > changed.txt; rm gone.txt grown; mkdir grown; touch grown/file; ln -s changed.txt link")],
      files: { "changed.txt": "old\n", "gone.txt": "old\n", grown: "old\n" },
    });
    p.write("staged.txt", "mine\n");
    p.git("add", "staged.txt");
    const env = withGitShim(
      w,
      `"$git" "$@"; code=$?
case "$* $GIT_INDEX_FILE" in *"${step} "*/index.clt) mkdir "$HOME/killed" 2>/dev/null && kill -${signal} $PPID;; esac
exit $code`,
    );
    await p.clt("run", { env });
    expect(p.exists("../killed")).toBe(true);
    await expectToLand(p);
    expect(p.git("status", "--porcelain")).toBe("A  staged.txt");
    expect(readdirSync(p.path(".git")).filter((name) => name.startsWith("index."))).toEqual([]);
  },
);
