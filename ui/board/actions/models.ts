/** The Models page: providers, their models, and the defaults. */
import type { ModelRow, ProviderRow } from "../../../actors/operations/accounts/models.ts";
import type { Discovery } from "../../../actors/operations/accounts/providers.ts";
import { explain } from "../../calls.ts";
import { counted } from "../../wording.ts";
import type { App } from "../app.ts";
import { selectInList } from "../lists.ts";
import { readCatalog } from "../loads.ts";
import { ask, confirm } from "./dialogs.ts";
import { after, showPage } from "./navigation.ts";
import { effortCycle } from "./writing.ts";

/** The next key may toggle the same thing, so it must see this change. */
const refresh = ({ state }: App): Promise<void> => readCatalog(state);

export async function showModels(app: App): Promise<void> {
  await refresh(app);
  showPage(app.state, "models");
}

async function showFound(app: App, { provider, name, models, added, problem }: Discovery): Promise<void> {
  const { state } = app;
  await refresh(app);
  const row = state.catalog?.providers.findIndex(({ id }) => id === provider) ?? -1;
  if (row >= 0) selectInList(state, "providers", row);
  if (models === null) return app.say(problem ?? `${name} did not list its models.`, "warning");
  app.say(
    `${name} has ${counted(models, "model")}.${added > 0 ? " New ones start OFF: go right, and Space enables one." : ""}`,
  );
}

export function addPreset(app: App, name: string): void {
  app.inBackground(app.request("Asking for its models", "models add", { name }).then((found) => showFound(app, found)));
}

export function discover(app: App, { id }: ProviderRow): void {
  const request = app.request("Asking for its models", "models refresh", { provider: id });
  app.inBackground(request.then(([found]) => found && showFound(app, found)));
}

/** Three questions. If the answers are refused, they come round again as they were typed. */
export function addEndpoint(app: App, typed = { name: "", url: "", key: "" }, problem?: string): void {
  const save = async (name: string, url: string, key: string): Promise<void> => {
    try {
      await showFound(app, await app.call("models add", { name, url, key: key.trim() || undefined }));
    } catch (error) {
      addEndpoint(app, { name, url, key }, explain(error));
    }
  };
  const askKey = (name: string, url: string) =>
    ask(
      app,
      "The name of the variable that holds its key, if it needs one; never the key",
      (key) => save(name, url, key),
      { text: typed.key },
    );
  const askUrl = (name: string) =>
    ask(app, "The root of its API, such as http://127.0.0.1:9090/v1", (url) => askKey(name, url), {
      text: typed.url,
      problem,
    });
  ask(app, "A name for the endpoint", askUrl, { text: typed.name, problem });
}

export function addModel(app: App, { id, name }: ProviderRow): void {
  ask(app, `The id of a model of ${name}`, async (model) => {
    await app.call("models enable", { targets: [`${id}:${model.trim()}`] });
    await refresh(app);
  });
}

export function removeProvider(app: App, { id, name }: ProviderRow): void {
  confirm(app, `Remove ${name}, its models, and the defaults that name them?`, async () => {
    await app.call("models remove", { provider: id });
    await refresh(app);
  });
}

/** `target` is a provider's id, or a model. */
export async function toggle(app: App, target: string, isEnabled: boolean): Promise<void> {
  await app.call(isEnabled ? "models disable" : "models enable", { targets: [target] });
  await refresh(app);
}

export async function toggleFavourite(app: App, { target, favourite }: ModelRow): Promise<void> {
  await app.call("models set", { target, favourite: !favourite });
  await refresh(app);
}

export async function cycleModelEffort(app: App, { target, effort }: ModelRow): Promise<void> {
  await app.call("models set", { target, effort: after(effortCycle, effort) });
  await refresh(app);
}

export async function makeDefault(app: App, { target }: ModelRow, codex: boolean): Promise<void> {
  const { path } = await app.call("models default", { target, codex });
  await refresh(app);
  app.say(
    codex ? `${target} is now Codex's own default, in ${path}.` : `${target} is now the default for all your projects.`,
  );
}
