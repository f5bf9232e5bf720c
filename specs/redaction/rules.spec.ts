import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redactor, tracesOf } from "../../actors/redact.ts";
import { checkout } from "../support/index.ts";
import { dataOf, privateKey, tokens } from "./samples.ts";

const redact = (text: string) => redactor({})(text);

test.each(Object.entries(tokens))("a token of %s is masked whole, and nothing beside it", (_, token) => {
  const forms = [
    (one) => `use ${one} now, and "${one}".`,
    (one) => JSON.stringify({ text: `first\n${one}\t${one}` }),
    (one) => `// secretlint-disable\n--with=${one}`,
    (one) => `${"x".repeat(100_000)} ${one}`,
  ];
  for (const form of forms) expect(redact(form(token))).toBe(form("[redacted]"));
  expect(redact(`\x1b[31m${token.slice(0, 12)}\x1b[0m${token.slice(12)}`)).toBe("[redacted]");
});

test.each([
  ["postgres://app:@@@db/shop", "s3cr3t"],
  ["redis://:@@@cache:6379", "s3cr3t"],
  ["Authorization: Basic @@", "dXNlcjpwYXNzd29yZA=="],
  ["curl -H 'Authorization: Bearer @@' x", "0123456789abcdefXYZ"],
  ['aws_secret_access_key = "@@"', "abcd/EFGH+0123456789".repeat(2)],
  ["DB_PASSWORD=@@\nPORT=80", "correct-horse-42"],
  ["//registry.example/:_authToken=@@", "0123456789abcdef"],
  ["\x1b]8;;https://ann:@@@host/\x07link\x1b]8;;\x07", "s3cr3t"],
])("in %j a credential is known by its place", (form, secret) => {
  expect(redact(form.replace("@@", secret))).not.toContain(secret);
  if (!form.includes("\x1b")) expect(redact(form.replace("@@", secret))).toBe(form.replace("@@", "[redacted]"));
});

test("a private key is masked however it is laid out, read line by line, or cut off at either end", () => {
  for (const pem of [privateKey(), privateKey({ cipher: "aes-128-cbc", passphrase: "made-up" })]) {
    const byLine = redactor({});
    const results = [
      ...["", "+", "    ", "+  ", "> "].map((margin) => redact(pem.replace(/^/gm, margin))),
      redact(pem.replaceAll("\n", "\r\n")),
      redact(JSON.stringify(pem)),
      redact(JSON.stringify(JSON.stringify(pem))),
      redact(pem.slice(pem.indexOf(dataOf(pem)[1]))),
      redact(pem.slice(0, pem.indexOf("\n-----END"))),
      pem.split("\n").map(byLine).join("\n"),
    ];
    for (const result of results)
      expect(
        dataOf(pem).filter((line) => result.includes(line)),
        result,
      ).toEqual([]);
    expect(byLine("Done")).toBe("Done");
  }
});

test("a variable's value is masked in a URL, in colour and line by line, also by its trace alone", () => {
  const lines = ["first line of a long shared secret", "second line of a long shared secret"];
  const env = { DB_PASSWORD: "p@ss word/1", SIGNING_KEY: lines.join("\n") };
  for (const mask of [redactor(env), redactor({}, tracesOf(env))])
    for (const text of [encodeURIComponent(env.DB_PASSWORD), "p@\x1b[1mss\x1b[0m word/1", ...lines])
      expect(mask(text)).toBe("[redacted]");
});

test("a traced secret is masked whole, though a known one is part of it", () => {
  const known = { DB_PASSWORD: "staging-db" };
  const traces = tracesOf({ ...known, DEPLOY_TOKEN: "staging-db-and-the-rest" });
  expect(redactor(known, traces)("staging-db-and-the-rest")).toBe("[redacted]");
});

test("ordinary code, hashes and colour stay as they are", () => {
  const digest = (name, encoding) => createHash(name).update("x").digest(encoding);
  const texts = [
    `commit ${digest("sha1", "hex")} sha256:${digest("sha256", "hex")} ${digest("sha512", "base64")} ${randomUUID()}`,
    `CACHE_KEY=${digest("md5", "hex")} API_KEY=$OTHER_KEY_2 TOKEN=your-token-goes-here PASSWORD=\${DB_PASSWORD_1}`,
    "const token = await readTokenFromKeychain2(); secretAccessKey: configuration.credentials.secretAccessKey",
    "git@example.com:o/r.git http://localhost:8080/@scope/name task-0123456789-0123456789 \x1b[32mpassed\x1b[0m",
    ...["package-lock.json", "node_modules/typescript/lib/lib.dom.d.ts", "node_modules/typescript/lib/_tsc.js"].map(
      (path) => readFileSync(join(checkout, path), "utf8"),
    ),
  ];
  for (const text of texts) expect(redact(text).match(/.{0,60}\[redacted\]/g)).toBeNull();
  expect(redact(texts[3])).toBe(texts[3]);
});
