import type { boardOperations } from "../../../actors/operations/board/index.ts";
import type { Views } from "../view.ts";

export const views: Views<typeof boardOperations> = {};
