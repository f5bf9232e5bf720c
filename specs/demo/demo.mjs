// `npm start`: the real Codex binary works through three tasks in a scratch project, with a scripted model behind it.
import { runThenSay } from "../support/model/server.mjs";
import { createWorld } from "../support/world.mjs";

const files = {
  "package.json": `${JSON.stringify({ name: "basket", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "basket.js": "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n",
  "basket.test.js": `import assert from "node:assert";
import test from "node:test";
import { total } from "./basket.js";

test("the total counts quantities", () => assert.equal(total([{ price: 3, quantity: 2 }]), 6));
`,
};

const write = (path, text) => `cat > ${path} <<'END'\n${text}\nEND`;

const discount = (formula) => write("discount.js", `export const discount = (price, percent) => ${formula};`);

const discountTest = `import assert from "node:assert";
import test from "node:test";
import { discount } from "./discount.js";

test("a discount takes off a percentage", () => assert.equal(discount(200, 10), 180));`;

/** Each task's replies, one for each prompt that it gets. The second task is wrong at first, to show a repair. */
const tasks = {
  "Fix the failing test": [
    runThenSay(
      [
        write(
          "basket.js",
          "export const total = (items) => items.reduce((sum, item) => sum + item.price * item.quantity, 0);",
        ),
      ],
      "COMPLETED: The total now multiplies each price by its quantity.",
    ),
  ],
  "Add percentage discounts, with a test": [
    runThenSay([write("discount.test.js", discountTest), discount("price - percent")], "COMPLETED: Added discount()."),
    runThenSay([discount("price - (price * percent) / 100")], "COMPLETED: discount() now takes off a percentage."),
  ],
  "Write a short README": [
    runThenSay(
      [write("README.md", "# basket\n\nTotals and discounts. Run `npm test`.")],
      "COMPLETED: Wrote README.md.",
    ),
  ],
};

/** Tasks run in board order, each in a thread of its own. */
const threads = new Set();
function script(request) {
  const replies = Object.values(tasks)[[...threads.add(request.thread)].indexOf(request.thread)];
  return replies?.[request.turn]?.(request) ?? { say: "BLOCKED: The demo has no script for this prompt." };
}

const world = await createWorld({ script });
const project = world.project({ name: "basket", git: true, files });

let interrupted = false;
process.on("SIGINT", () => (interrupted = true));

async function clt(...args) {
  if (interrupted) throw new Error("The demo was interrupted.");
  console.log(`\n$ clt ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  const running = project.start(args);
  running.child.stdout.pipe(process.stdout);
  running.child.stderr.pipe(process.stderr);
  const { code } = await running.exited;
  if (code !== 0) throw new Error(`clt ${args[0]} exited with ${code}.`);
}

try {
  console.log("The real Codex binary will work through three tasks in a scratch project whose test fails.");
  console.log("The model is scripted and runs on this machine, so no account is needed.");
  await clt("init");
  for (const title of Object.keys(tasks)) await clt("add", title);
  await clt("run");
  await clt("list");
  const done = (await project.json("list done")).length;
  const { code } = await world.exec("npm", ["test"]);
  if (done !== 3 || code !== 0) throw new Error(`${done} of 3 tasks are done, and npm test exited with ${code}.`);
  console.log("\nAll three tasks are done and the project's tests pass. The scratch project is now removed.");
} catch (error) {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
} finally {
  await world.close();
}
