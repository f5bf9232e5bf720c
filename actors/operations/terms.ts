/** What views need from the layers that they may not import. */
export { errnoOf, explain, Failure, messageOf } from "../../runtime/errors.ts";
export { shellWord } from "../../machines/rules/lanes.ts";
export { places, statuses } from "../../machines/rules/task.ts";
export type { Place, Status, TaskState } from "../../machines/rules/task.ts";
export type { Phase, TaskStatus } from "../../machines/rules/status.ts";
