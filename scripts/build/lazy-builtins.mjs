// Two libraries have Node load something slow as they start, which most commands never use.
import { readFileSync } from "node:fs";

const lazySegmenter = "{ segment(text) { return (this.made ??= new Intl.Segmenter()).segment(text); } }";

export const lazyBuiltins = {
  name: "lazy-builtins",
  setup(build) {
    // 5 ms, and a socket on this machine needs none of them.
    build.onResolve({ filter: /^(https|tls|zlib)$/ }, ({ path, importer }) =>
      importer.includes("/node_modules/ws/") ? { path, namespace: "lazy" } : null,
    );
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require("node:${path}")[name] });`,
    }));
    // 7 ms, and plain ASCII needs no segmenter.
    build.onLoad({ filter: /node_modules\/string-width\/index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("new Intl.Segmenter()", lazySegmenter),
    }));
  },
};
