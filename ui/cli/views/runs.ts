import type { runOperations } from "../../../actors/operations/runs/index.ts";
import type { Views } from "../view.ts";

export const views: Views<typeof runOperations> = {};
