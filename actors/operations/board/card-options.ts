import type { CardOptions } from "../../../machines/rules/task.ts";
import { taskOptions } from "../task-options.ts";

const keys = ["type", ...Object.keys(taskOptions)];

/** The options of a command's input that go into the card's comment as they are. */
export const optionsIn = (input: Omit<CardOptions, "after">): CardOptions =>
  Object.fromEntries(Object.entries(input).filter(([key, value]) => keys.includes(key) && value !== undefined));
