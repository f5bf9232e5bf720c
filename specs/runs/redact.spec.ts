import fc from "fast-check";
import { expect, test } from "vitest";
import { redactor, tracesOf } from "../../actors/redact.ts";
import { command, scene } from "./scene.ts";

test("code that only names a key or a token stays readable, and a key itself does not", () => {
  const code =
    's.startsWith("-----BEGIN PRIVATE KEY-----");\n+admin = env.npm_config_registry_override_url;\n+`https://u:${password}@h`';
  expect(redactor({})(code)).toBe(code);
  const key = `+-----BEGIN RSA PRIVATE KEY-----\n+${"A".repeat(64)}\n+${"B".repeat(10)}==\n+-----END RSA PRIVATE KEY-----\n+more()`;
  expect(redactor({})(key)).toBe("+[redacted]\n+-----END RSA PRIVATE KEY-----\n+more()");
});

test("a secret is masked by its trace alone, wherever it stands", () => {
  const around = fc.string({ unit: "binary" });
  const masks = fc.property(fc.stringMatching(/^[!-~]{12,40}$/), around, around, (secret, before, after) => {
    const traces = tracesOf({ API_KEY: secret });
    expect(JSON.stringify(traces)).not.toContain(secret);
    expect(redactor({}, traces)(`${before}${secret}${after}`)).not.toContain(secret);
  });
  fc.assert(masks, { seed: 1 });
});

test("a run's secret is masked also when its logs and diff are read from another shell", async () => {
  const { p } = await scene({ todo: [command("echo $DB_PASSWORD | tee file")] });
  await p.clt("run", { env: { DB_PASSWORD: "hunter2hunter2" } });
  for (const args of ["logs", "diff done 1", "agent logs"])
    expect((await p.clt(args)).stdout, args).toMatch(/^[ +]*\[redacted\]$/m);
});
