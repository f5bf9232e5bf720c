import type { supervisorOperations } from "../../../actors/operations/supervisor/index.ts";
import type { Views } from "../view.ts";

export const views: Views<typeof supervisorOperations> = {};
