// Stands in for the GitHub CLI, which needs a GitHub to talk to. Its pull requests are a JSON file.
const fs = require("node:fs");
const { parseArgs } = require("node:util");

const text = { type: "string" };
const options = {
  repo: text,
  head: text,
  base: text,
  state: text,
  json: text,
  title: text,
  "body-file": text,
  comment: text,
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [, action, url] = positionals;
const path = `${process.env.HOME}/pulls.json`;
const pulls = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : [];
const named = pulls.find((pull) => pull.url === url);

if (action === "list") console.log(JSON.stringify(pulls.filter(({ head }) => head === values.head)));
if (action === "view") console.log(JSON.stringify(named));
if (action === "close") named.state = "CLOSED";
if (action === "create") {
  pulls.push({
    ...values,
    body: fs.readFileSync(0, "utf8"),
    url: `https://example.com/pull/${pulls.length + 1}`,
    state: "OPEN",
    mergeCommit: null,
  });
  console.log(pulls.at(-1).url);
}
if (action === "close" || action === "create") fs.writeFileSync(path, JSON.stringify(pulls));
if (action === "create" && process.env.KILL_AFTER_CREATE)
  process.kill(parseInt(fs.readFileSync(process.env.KILL_AFTER_CREATE, "utf8")), "SIGKILL");
