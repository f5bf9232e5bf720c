import type { setupOperations } from "../../../actors/operations/setup/index.ts";
import type { Views } from "../view.ts";

export const views: Views<typeof setupOperations> = {};
